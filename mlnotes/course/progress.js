// Twice a second, asks the server for a newer version of each table of progress that is in view.
window.mlnotesProgress ??= (async () => {
  const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data").textContent);

  async function renew(table) {
    const reply = await fetch(`${baseUrl}mlnotes/progress?version=${table.dataset.version}`);
    if (reply.status === 404) table.className = "";  // not `mlnotes start`: stop asking
    if (reply.status !== 200) return;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").body.firstChild;
    for (const link of fresh.querySelectorAll("a")) {  // open it in a tab of JupyterLab's
      const [file, anchor] = link.getAttribute("href").split("#");
      const target = { path: decodeURIComponent(file), id: anchor && `#${anchor}` };
      link.dataset.commandlinkerCommand = "rendermime:handle-local-link";
      link.dataset.commandlinkerArgs = JSON.stringify(target);
    }
    table.replaceWith(fresh);
  }

  for (;;) {
    await new Promise((wake) => setTimeout(wake, 500));
    for (const table of document.querySelectorAll(".mlnotes-progress")) {
      if (table.offsetParent && !document.hidden) await renew(table).catch(() => {});
    }
  }
})();
