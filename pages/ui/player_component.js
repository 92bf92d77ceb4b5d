// Connects the Player, whose source is placed above this, to Streamlit.

// Streamlit's own bundle may set window.Plotly too, so this copy is kept under another name.
window.explorerPlotly ??= new Promise((resolve, reject) => {
  const script = Object.assign(document.createElement("script"), { src: "plotly.min.js" });
  script.onload = () => resolve(window.Plotly);
  script.onerror = reject;
  document.head.append(script);
});

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".player-root");
  if (data.height) root.style.setProperty("--height", `${data.height}px`);
  window.explorerPlotly.then((Plotly) => {
    if (!data.scene || !root.isConnected) return;
    const player = (root.player ??= new Player(root, Plotly));
    const app = document.querySelector("[data-testid=stApp]");
    const wasReporting = player.hooks.onRest;
    player.hooks = {
      // Playing takes processor time from a local server that is working on the next run.
      isBusy: () => app?.dataset.testScriptState === "running",
      onClick: data.clicks ? (point) => setTriggerValue("click", point) : null,
      onRest: data.reportsStep ? (step) => setStateValue("step", step) : null,
    };
    const style = getComputedStyle(root);
    const [ink, paper] = ["text", "background"].map((part) => style.getPropertyValue(`--st-${part}-color`));
    player.show(data.scene, { ink, paper, startAtEnd: data.startAtEnd });
    if (data.reportsStep && !wasReporting) player.rest();
  });
  return () => setTimeout(() => root.isConnected || root.player?.destroy());
}
