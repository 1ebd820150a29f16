// Copying links, and saving files.
window.dgm = window.dgm ?? {};
dgm.actions = dgm.actions ?? {};
(() => {
  const absolute = (query) => new URL(query, location.href).href;

  const copy = async (text, done) => {
    try {
      await navigator.clipboard.writeText(text);
      dgm.toast(done);
    } catch {
      window.prompt("Copy this:", text); // browsers keep the clipboard from plain http pages
    }
  };

  // Waits out a fit that is still running, and turns a refusal into its message.
  dgm.request = async (address, options) => {
    const response = await fetch(address, options);
    if (response.status === 202) {
      dgm.toast(`${(await response.json()).activity}…`);
      await new Promise((resume) => setTimeout(resume, 300));
      return dgm.request(address, options);
    }
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({}));
    throw new Error(error ?? `the server answered ${response.status}`);
  };

  const save = async (file) => {
    const format = file.match(/png|svg/)?.[0];
    const response = await dgm.request(`download/${format ? "chart.json" : file}${location.search}`);
    const [, name] = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/);
    if (format) {
      const figure = await response.json();
      const { width, height } = figure.layout;
      const filename = name.replace(/\.json$/, "");
      return Plotly.downloadImage(figure, { format, width, height, filename, scale: format === "png" ? 2 : 1 });
    }
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  };

  Object.assign(dgm.actions, {
    copyLink: () => copy(location.href, "Link copied"),
    copyDeckLink() {
      const kept = [...dgm.parameters()].filter(([name]) => name === "deck" || name === "theme");
      copy(absolute(`?${new URLSearchParams([["slide", "1"], ...kept])}`), "The deck’s link is copied");
    },
    copyEmbed() {
      const frame = Object.assign(document.createElement("iframe"), { title: document.title, width: "100%", height: 640 });
      frame.setAttribute("style", "border: 0");
      frame.setAttribute("src", absolute(dgm.linkWith({ embed: "1", deck: null })));
      copy(frame.outerHTML, "Embed code copied");
    },
    download: ({ file }) => save(file).catch((error) => dgm.toast(`Not downloaded: ${error.message}`)),
  });
})();
