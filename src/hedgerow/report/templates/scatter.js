// Every rule as a dot. Those that the filters leave out are pale.

class Scatter {
  static SHADES = ["#8fc4a4", "#58a381", "#1f7a5c", "#1a5155", "#14264d"];
  static MARGIN = { left: 56, right: 18, top: 10, bottom: 42 };
  static REACH = 12;
  static SLIP = 12; // a hand that means to click may move this far

  constructor(canvas, { onPoint, onBox }) {
    Object.assign(this, { canvas, kept: everyRule, box: null, start: null });
    this.across = Scatter.ticks(measures.support);
    this.up = Scatter.ticks(measures.confidence);
    const lifts = measures.lift.filter(Number.isFinite).sort();
    this.steps = [1, 2, 3, 4].map((fifth) => lifts[Math.floor((lifts.length * fifth) / 5)]);

    const spot = (event) => [event.offsetX, event.offsetY];
    const dragged = (event) =>
      this.start && Math.hypot(event.offsetX - this.start[0], event.offsetY - this.start[1]) > Scatter.SLIP;
    canvas.onpointerdown = (event) => {
      [this.start, this.clicked] = [spot(event), undefined];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) =>
      dragged(event) ? this.frame(this.boxOf(this.start, spot(event))) : onPoint(this.nearest(spot(event)));
    canvas.onpointerup = (event) => {
      if (dragged(event)) onBox(this.boxOf(this.start, spot(event)));
      else if (this.start) this.clicked = this.nearest(this.start, event.pointerType === "touch" ? 2 : 1);
      this.start = null;
    };
    // Not on the pointer's release, or a tap's click would land on the backdrop and close the rule.
    canvas.onclick = () => this.clicked === undefined || openRule(this.clicked);
    canvas.onpointercancel = () => {
      this.start = null;
      this.frame(this.box);
    };
    canvas.onpointerleave = () => onPoint(undefined);
    new ResizeObserver(() => this.draw(this.kept, this.box)).observe(canvas);
  }

  // Round shares that span the values.
  static ticks(values) {
    const known = values.filter(Number.isFinite);
    const low = known.reduce((a, b) => Math.min(a, b), 1);
    const high = known.reduce((a, b) => Math.max(a, b), low === 1 ? 1 : 0);
    const rough = Math.max(high - low, high / 10, 1e-4) / 5;
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].map((m) => m * unit).find((size) => size >= rough);
    const last = Math.max(Math.ceil(high / step - 1e-4), 1);
    const first = Math.min(Math.floor(low / step + 1e-4), last - 1);
    return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
  }

  x(share) {
    const { left, right } = Scatter.MARGIN;
    return left + ((share - this.across[0]) / (this.across.at(-1) - this.across[0])) * (this.size - left - right);
  }

  y(share) {
    const { top, bottom } = Scatter.MARGIN;
    return top + ((this.up.at(-1) - share) / (this.up.at(-1) - this.up[0])) * (this.size - top - bottom);
  }

  place(rule) {
    return [this.x(measures.support[rule]), this.y(measures.confidence[rule])];
  }

  draw(kept, box) {
    Object.assign(this, { kept, box, size: this.canvas.clientWidth });
    this.frame(box);
    const sharpness = Math.max(devicePixelRatio, 2); // also enough for paper
    this.canvas.width = this.canvas.height = this.size * sharpness;
    const pen = this.canvas.getContext("2d");
    pen.scale(sharpness, sharpness);
    this.drawAxes(pen);
    if (kept.length < everyRule.length) this.drawDots(pen, everyRule, "#dfe3e6");
    const shadeOf = (rule) => this.steps.filter((step) => measures.lift[rule] >= step).length;
    const shades = Scatter.SHADES.map(() => []);
    for (const rule of kept) shades[shadeOf(rule)].push(rule);
    shades.forEach((rules, shade) => this.drawDots(pen, rules, Scatter.SHADES[shade]));
  }

  drawAxes(pen) {
    const label = (share) => `${Number((share * 100).toPrecision(4))}%`;
    const [left, right] = [this.x(this.across[0]), this.x(this.across.at(-1))];
    const [bottom, top] = [this.y(this.up[0]), this.y(this.up.at(-1))];
    pen.fillStyle = "#e8ebed";
    for (const share of this.across) pen.fillRect(this.x(share), top, 1, bottom - top);
    for (const share of this.up) pen.fillRect(left, this.y(share), right - left, 1);
    Object.assign(pen, { fillStyle: "#5c6670", font: "12px system-ui, sans-serif", textAlign: "right" });
    for (const share of this.up) pen.fillText(label(share), left - 6, this.y(share) + 4);
    pen.textAlign = "center";
    for (const share of this.across) pen.fillText(label(share), this.x(share), bottom + 18);
    pen.fillText("Support", (left + right) / 2, bottom + 36);
    pen.rotate(-Math.PI / 2);
    pen.fillText("Confidence", -(top + bottom) / 2, 10);
    pen.rotate(Math.PI / 2);
  }

  drawDots(pen, rules, colour) {
    const radius = Math.min(Math.max(40 / Math.sqrt(rules.length + this.kept.length), 1), 4);
    const taken = new Set(); // a crowd of rules needs only one dot on each pixel
    pen.fillStyle = colour;
    for (const rule of rules) {
      const [x, y] = this.place(rule);
      const pixel = Math.round(x) * 4096 + Math.round(y);
      if (taken.has(pixel)) continue;
      taken.add(pixel);
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  nearest([x, y], reaches = 1) {
    let best, least = reaches * Scatter.REACH;
    for (const rule of this.kept) {
      const [across, down] = this.place(rule);
      const distance = Math.hypot(across - x, down - y);
      if (distance < least) [best, least] = [rule, distance];
    }
    return best;
  }

  // Return the least and the greatest support, and then confidence, between two corners.
  boxOf([x1, y1], [x2, y2]) {
    const shares = (places, axis) => places
      .map((place) => Number(((place - axis(0)) / (axis(1) - axis(0))).toPrecision(5)))
      .sort((a, b) => a - b);
    return [...shares([x1, x2], (share) => this.x(share)), ...shares([y1, y2], (share) => this.y(share))];
  }

  frame(box) {
    byId("box").hidden = !box;
    if (!box) return;
    const [left, right, bottom, top] = [this.x(box[0]), this.x(box[1]), this.y(box[2]), this.y(box[3])];
    const sides = { left, top, width: right - left, height: bottom - top };
    for (const [side, length] of Object.entries(sides)) byId("box").style[side] = `${(length / this.size) * 100}%`;
  }

  ring(rule) {
    const [x, y] = this.place(rule);
    byId("ring").hidden = Number.isNaN(x + y);
    Object.assign(byId("ring").style, { left: `${x}px`, top: `${y}px` });
  }
}
