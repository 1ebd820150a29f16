"""Reading a proposal. The dialog shows the outcome, and only one without a refusal is ever saved."""

from dataclasses import dataclass, replace
from typing import Any

from dgm.analysis.limits import check_fittable
from dgm.errors import DgmError, InputError, LimitError
from dgm.events.reading.options import Options
from dgm.events.table import Events
from dgm.phrasing import quoted
from dgm.web.backend.service import Backend
from dgm.web.backend.tasks import Source
from dgm.web.uploads import store
from dgm.web.uploads.proposals import Proposal

_SHEET = ", sheet "  # between a workbook's name and a sheet's title


@dataclass
class Trial:
    proposal: Proposal
    options: Options
    refusal: DgmError | None = None
    before: Events | None = None  # of a saved upload
    events: Events | None = None

    @property
    def source(self) -> Source:
        return replace(self.proposal.upload, files=self.proposal.files).source(self.options)

    @property
    def changes_events(self) -> bool:
        upload = self.proposal.upload
        return upload.is_draft or (self.proposal.files, self.options) != (upload.files, upload.options)


def try_out(proposal: Proposal, backend: Backend) -> Trial:
    """Raises PendingError while files are read."""
    trial, upload = Trial(proposal, *proposal.options()), proposal.upload
    if not upload.is_draft:
        try:
            trial.before = backend.log(upload.source(upload.options)).events
        except DgmError as refusal:
            if not trial.changes_events:  # otherwise the change may be what mends it
                trial.refusal = refusal
    if not trial.changes_events:
        trial.events = trial.before
    elif trial.refusal is None:
        try:
            _check_files(proposal)
            if proposal.files != upload.files:
                _carry_sheets_over(trial, backend)
                _review(trial, backend)
            trial.events = backend.log(trial.source).events
            check_fittable(trial.events)
        except DgmError as refusal:
            trial.refusal = refusal
    return trial


def _check_files(proposal: Proposal) -> None:
    if not proposal.files:
        raise InputError("an upload needs at least one file; add another, or delete the upload")
    if proposal.clashes:
        raise InputError(f"this upload has another file called {quoted(proposal.clashes[0][0].name)}")
    if len(proposal.files) > store.MAX_FILES:
        raise LimitError(f"an upload can have up to {store.MAX_FILES:,} files; zip them")
    if proposal.added:
        store.check_size(sum(file.size for file in proposal.files))


def _review(trial: Trial, backend: Backend) -> None:
    """New files are judged as those of a served folder are, but a bad one stops the whole change."""
    if trial.before and (faults := backend.faults_of(trial.source, trial.proposal.upload.served)):
        raise InputError(faults[0].rpartition(". ")[0])  # its last sentence is what a folder would do


def _carry_sheets_over(trial: Trial, backend: Backend) -> None:
    """What was left out stays so, as do new sheets of the same titles. Other new files are read."""
    if not trial.options.sheet or trial.proposal.has_own_sheets or not trial.before:
        return
    was_read = {one["name"]: one["read"] for one in trial.before.origin.reading["sheets"]}
    titles = {name.partition(_SHEET)[2]: read for name, read in was_read.items() if _SHEET in name}
    if len(trial.proposal.upload.files) == 1:  # among other files, an archive lends its name to its members
        archive = trial.proposal.upload.files[0].name
        was_read |= {f"{archive}/{name}": read for name, read in was_read.items()}
    if len(trial.proposal.files) == 1:
        archive = trial.proposal.files[0].name
        was_read |= {name.removeprefix(f"{archive}/"): read for name, read in was_read.items()}

    def is_read(one: dict[str, Any]) -> bool:
        as_a_newcomer = not one["copy_of"] and titles.get(one["name"].partition(_SHEET)[2], one["read"])
        return bool(was_read.get(one["name"], as_a_newcomer))

    everything = replace(trial.source, options=replace(trial.options, sheet=()))
    try:
        listings = backend.log(everything).events.origin.reading["sheets"]
    except InputError:
        listings = backend.preview(everything).sheets
    trial.options = replace(trial.options, sheet=tuple(one["name"] for one in listings if is_read(one)))
