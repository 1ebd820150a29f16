"""What people call their columns, without case, spaces or punctuation."""

DATES = (
    ("date", "eventdate", "datetime", "timestamp", "eventtime"),
    ("time", "ts", "unixts", "unixtime", "when", "created", "createdat", "sent", "sentat", "datum", "fecha"),
    ("period", "wave", "step", "t", "day", "week", "month", "quarter", "year"),
)

DATE_PARTS = (("year", "iyear", "yr"), ("month", "imonth", "mon"), ("day", "iday"))

SIDES = (
    ("source", "target"),
    ("src", "dst"),
    ("src", "tgt"),
    ("source", "destination"),
    ("from", "to"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("origin", "destination"),
    ("actor", "target"),
    ("actor", "recipient"),
    ("caller", "callee"),
    ("ego", "alter"),
    ("subject", "object"),
    ("exporter", "importer"),
    ("actor1", "actor2"),
    ("node1", "node2"),
    ("u", "v"),
    ("i", "j"),
)

SIDE_SUFFIXES = ("", "id", "name", "node", "nodeid", "actor", "country", "code", "user")

TYPES = ("type", "eventtype", "kind", "category", "relation")
