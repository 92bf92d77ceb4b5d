// The player only carries out what Python sent: it draws frames, keeps time and forwards clicks.

const GAP = 65535;
const FRAMES_PER_SECOND = 60;
// A run of a few steps is slowed down to last this long.
const SHORTEST_SECONDS = 2.4;
const SPEEDS = [0.1, 0.25, 0.5, 1, 2];
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  back: "M6 6h2v12H6zM18 6v12l-8.5-6z",
  forward: "M16 6h2v12h-2zM6 6v12l8.5-6z",
};

function add(parent, tag, className = "", text = "") {
  const child = Object.assign(document.createElement(tag), { className, textContent: text });
  return parent.appendChild(child);
}

function addKey(parent, key) {
  for (const [color, glyph, words] of key) {
    const entry = add(parent, "span");
    add(entry, "i", "", glyph).style.color = color === "@ink" ? "" : color;
    entry.append(words);
  }
}

function setIcon(button, icon, label) {
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  button.title = button.ariaLabel = label;
}

function unpack({ low, step, codes }) {
  const text = atob(codes);
  const values = new Float64Array(text.length / 2);
  for (let k = 0; k < values.length; k++) {
    const code = text.charCodeAt(2 * k) | (text.charCodeAt(2 * k + 1) << 8);
    values[k] = code === GAP ? NaN : low + step * code;
  }
  return values;
}

function pointsAt(track, frame) {
  const points = {};
  const [start, end] = [track.starts[frame], track.ends[frame]];
  // Plotly skips a trace that has no points, and would leave its old ones on screen.
  for (const [axis, values] of track.values) points[axis] = end > start ? values.subarray(start, end) : [NaN];
  return points;
}

export class Player {
  // hooks: onClick(point), onRest(step), and isBusy(), which holds the clock while it is true.
  constructor(root, Plotly) {
    Object.assign(this, { root, Plotly, hooks: {}, views: [], frame: 0, speed: 1, steps: [] });
    this.wantsToPlay = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.share = 1;
    root.classList.add("player");
    this.buildControls(add(root, "div", "player-controls"));
    this.grid = add(root, "div");
    this.readout = add(root, "dl", "player-readout");
    this.resizer = new ResizeObserver(() => this.fit());
    this.resizer.observe(this.grid);
  }

  buildControls(bar) {
    const button = (className, action) => Object.assign(add(bar, "button", className), { onclick: action });
    this.toggle = button("player-toggle", () => (this.playing ? this.pause() : this.play()));
    setIcon(button("", () => this.seek(this.frame - 1)), "back", "Step back");
    setIcon(button("", () => this.seek(this.frame + 1)), "forward", "Step forward");
    this.scrubber = Object.assign(add(bar, "input"), { type: "range", min: 0, ariaLabel: "Position in the run" });
    this.scrubber.oninput = () => this.seek(this.scrubber.valueAsNumber);
    this.counter = add(bar, "span", "player-step");
    const speed = Object.assign(add(bar, "select"), { ariaLabel: "Speed" });
    for (const value of SPEEDS) speed.add(new Option(`${value}×`, value, false, value === 1));
    speed.onchange = () => (this.speed = Number(speed.value));
    this.root.onkeydown = (event) => this.onKey(event);
  }

  onKey(event) {
    if (!this.steps.length || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target.tagName === "SELECT" || (event.key === " " && event.target.tagName === "BUTTON")) return;
    const jump = event.shiftKey ? 10 : 1;
    const action = {
      " ": () => this.toggle.click(),
      ArrowLeft: () => this.seek(this.frame - jump),
      ArrowRight: () => this.seek(this.frame + jump),
      Home: () => this.seek(0),
      End: () => this.seek(this.last),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  get last() {
    return Math.max(this.steps.length - 1, 0);
  }

  // Safe to call again and again: the same scene in the same colors changes nothing.
  show(payload, { ink, paper, startAtEnd = false }) {
    const isNew = payload !== this.payload;
    if (!isNew && ink === this.ink) return;
    Object.assign(this, { payload, ink });
    const scene = JSON.parse(payload, (key, value) =>
      /color$/.test(key) ? ({ "@ink": ink, "@paper": paper }[value] ?? value) : value);
    this.steps = scene.steps;
    if (isNew) {
      const playing = this.wantsToPlay && !startAtEnd && this.last > 0;
      this.frame = playing ? 0 : Math.round((startAtEnd ? 1 : this.share) * this.last);
      this.setPlaying(playing);
    }
    this.root.classList.toggle("still", !this.steps.length);
    if (this.steps.length) {
      Object.assign(this.root, { tabIndex: 0, role: "group", ariaLabel: "Player. Space plays or pauses, arrow keys step." });
    }
    this.scrubber.max = this.last;
    this.grid.className = `player-grid ${scene.arrangement}`;
    this.readout.replaceChildren();
    this.cells = scene.readout.map(([label, texts]) => {
      const item = add(this.readout, "div");
      add(item, "dt", "", label).title = label;
      return [add(item, "dd"), texts];
    });
    if (scene.key.length) addKey(add(this.readout, "div", "player-key"), scene.key);
    this.showNumbers();
    while (this.views.length > scene.panels.length) this.removeView(this.views.pop());
    // All headings first, so that the layout is settled before any figure is measured.
    scene.panels.forEach((panel, k) => this.setPanel((this.views[k] ??= this.addView()), panel));
    this.views.forEach((view) => (view.size = this.sizeOf(view)));
    this.views.forEach((view) => this.plot(view));
    if (isNew && !this.playing) this.rest();
  }

  addView() {
    const box = add(this.grid, "figure");
    const caption = add(box, "figcaption", "player-key");
    const frame = Object.assign(add(box, "div", "player-frame"), { role: "img" });
    return { box, caption, frame, plot: add(frame, "div") };
  }

  removeView(view) {
    this.Plotly.purge(view.plot);
    view.box.remove();
  }

  setPanel(view, panel) {
    view.panel = panel;
    view.frame.ariaLabel = panel.alt;
    view.caption.replaceChildren();
    if (panel.title) add(view.caption, "b", "", panel.title);
    addKey(view.caption, panel.key);
    for (const track of panel.tracks) {
      track.values = Object.entries(track.axes).map(([axis, packed]) => [axis, unpack(packed)]);
    }
  }

  sizeOf({ frame }) {
    return { width: Math.max(frame.clientWidth, 60), height: Math.max(frame.clientHeight, 60) };
  }

  // Plotly leaves axes half drawn if a redraw and an animation overlap, so they take turns.
  async plot(view) {
    if (view.waiting) return;
    view.waiting = true;
    await view.work;
    view.waiting = false;
    if (!view.box.isConnected) return;
    view.redrawing = true;
    view.work = this.redraw(view).then(() => {
      view.redrawing = false;
      this.root.dataset.drawn = Number(this.root.dataset.drawn ?? 0) + 1;
      this.animate(view);
    });
  }

  async redraw(view) {
    const { data, layout, tracks } = view.panel;
    view.shown = this.frame;
    for (const track of tracks) Object.assign(data[track.trace], pointsAt(track, this.frame));
    const config = {
      displayModeBar: tracks.length || layout.clickanywhere ? false : "hover",
      modeBarButtons: [["toImage"]],
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
    };
    await this.Plotly.react(view.plot, data, { ...layout, ...view.size }, config);
    view.plot.removeAllListeners("plotly_click");
    view.plot.on("plotly_click", (event) => {
      const [x, y] = layout.clickanywhere ? [event.xvals[0], event.yvals[0]] : [event.points[0].x, event.points[0].y];
      if (view === this.views[0]) this.hooks.onClick?.({ x, y });
    });
  }

  fit() {
    for (const view of this.views) {
      const size = this.sizeOf(view);
      if (size.width === view.size.width && size.height === view.size.height) continue;
      view.size = size;
      this.plot(view);
    }
  }

  draw(frame) {
    if (frame === this.frame) return;
    this.frame = frame;
    this.views.forEach((view) => this.animate(view));
    this.showNumbers();
  }

  animate(view) {
    const { tracks } = view.panel;
    if (!tracks.length || view.waiting || view.redrawing || view.shown === this.frame) return;
    view.shown = this.frame;
    const data = tracks.map((track) => pointsAt(track, this.frame));
    const traces = tracks.map((track) => track.trace);
    // The promise is rejected whenever the next frame interrupts this one.
    view.work = this.Plotly.animate(view.plot, { data, traces }, AT_ONCE).catch(() => {});
  }

  showNumbers() {
    if (!this.steps.length) return;
    const text = `step ${this.steps[this.frame].toLocaleString("en")} of ${this.steps[this.last].toLocaleString("en")}`;
    this.counter.textContent = this.scrubber.ariaValueText = text;
    this.scrubber.value = this.frame;
    for (const [cell, texts] of this.cells) cell.textContent = texts[this.frame];
  }

  setPlaying(playing) {
    this.playing = playing;
    setIcon(this.toggle, playing ? "pause" : "play", playing ? "Pause" : "Play");
    cancelAnimationFrame(this.request);
    if (!playing) return;
    let [position, before] = [this.frame + 0.5, null];
    const tick = (now) => {
      if (!this.root.isConnected) return;
      const rate = Math.min(FRAMES_PER_SECOND, this.last / SHORTEST_SECONDS) * this.speed;
      // After a stall, carry on instead of skipping what was missed.
      if (before && !this.hooks.isBusy?.()) position += (Math.min(now - before, 100) / 1000) * rate;
      before = now;
      this.draw(Math.min(Math.floor(position), this.last));
      if (this.frame < this.last) return void (this.request = requestAnimationFrame(tick));
      this.setPlaying(false);
      this.rest();
    };
    this.request = requestAnimationFrame(tick);
  }

  play() {
    this.wantsToPlay = true;
    if (this.frame === this.last) this.draw(0);
    this.setPlaying(true);
  }

  pause() {
    this.seek(this.frame);
  }

  // A paused player stays paused, at the same share of the run, when a new run arrives.
  seek(frame) {
    this.wantsToPlay = false;
    this.setPlaying(false);
    this.draw(Math.max(0, Math.min(frame, this.last)));
    this.share = this.last ? this.frame / this.last : 1;
    this.rest();
  }

  rest() {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.playing || this.hooks.onRest?.(this.steps[this.frame]), 150);
  }

  destroy() {
    this.setPlaying(false);
    clearTimeout(this.resting);
    this.resizer.disconnect();
    this.views.splice(0).forEach((view) => this.removeView(view));
  }
}
