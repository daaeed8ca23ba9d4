// Show the frames that explorer.py computed. There is no formula of any game here.
document.addEventListener("DOMContentLoaded", () => {
  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  for (const box of document.querySelectorAll(".explorer")) {
    const explorer = JSON.parse(box.firstElementChild.textContent);
    const settings = explorer.sliders.map(([, first]) => first);
    add(box, "p", { className: "prompt", textContent: explorer.prompt });

    const sliders = explorer.sliders.map(([name], i) => {
      const row = add(box, "div", { className: "slider" });
      const id = `${box.id}-${i}`;
      add(row, "label", { textContent: name, htmlFor: id });
      const shown = add(row, "strong");
      const input = add(row, "input", { type: "range", id, min: 0, step: 1 });
      const slider = { input, shown, stops: [] };
      input.oninput = () => {
        settings[i] = slider.stops[input.value];
        show();
      };
      return slider;
    });
    const chart = add(box, "div", { className: "paths" });
    const bars = add(box, "div", { className: "bars" });
    const says = add(box, "p", { className: "says", ariaLive: "polite" });
    const button = add(box, "button", { type: "button", className: "action" });
    const played = add(box, "p", { className: "played", ariaLive: "polite" });
    button.textContent = explorer.button;
    button.hidden = played.hidden = !explorer.button;

    function show() {
      // A slider's stops can depend on those before it, as a pick does on the die.
      let frames = explorer.frames;
      sliders.forEach((slider, i) => {
        slider.stops = [...new Set(frames.map((frame) => frame.settings[i]))];
        if (!slider.stops.includes(settings[i])) settings[i] = slider.stops.at(-1);
        slider.input.max = slider.stops.length - 1;
        slider.input.value = slider.stops.indexOf(settings[i]);
        slider.input.ariaValueText = slider.shown.textContent = settings[i];
        frames = frames.filter((frame) => frame.settings[i] === settings[i]);
      });
      const [frame] = frames;

      says.textContent = frame.says;
      bars.replaceChildren();
      for (const [name, chance, text, colour] of frame.bars) {
        add(bars, "span", { className: "name", textContent: name });
        const fill = add(add(bars, "span", { className: "track" }), "span");
        Object.assign(fill.style, { width: `${100 * chance}%`, background: colour });
        add(bars, "span", { className: "value", textContent: text });
      }
      if (frame.paths.length) drawPaths(frame.paths);

      let plays = 0;
      played.textContent = "";
      button.onclick = () => {
        played.textContent = frame.plays[plays++ % frame.plays.length];
      };
    }

    function drawPaths(paths) {
      // One scale for all frames, so that sliding moves the paths and not the axes.
      const every = explorer.frames.flatMap((frame) => frame.paths.map(([, ys]) => ys));
      const steps = Math.max(...every.map((ys) => ys.length)) - 1;
      const [low, high] = [Math.min, Math.max].map((f) => f(...every.map((ys) => f(...ys))));
      const point = (y, x) => [8 + (384 * x) / steps, 8 + (164 * (high - y)) / (high - low)];
      const lines = paths.map(([colour, ys]) => {
        const [x, y] = point(ys.at(-1), ys.length - 1);
        return `<polyline points="${ys.map(point).join(" ")}" stroke="${colour}"/>
          <circle cx="${x}" cy="${y}" r="3" fill="${colour}"/>`;
      });
      chart.innerHTML = `<svg viewBox="0 0 400 180" aria-hidden="true">
        <polyline class="level" points="${point(0, 0)} ${point(0, steps)}"/>
        ${lines.join("")}</svg>`;
      add(chart, "p", { textContent: explorer.paths_show });
    }

    show();
    box.hidden = false;
  }
});
