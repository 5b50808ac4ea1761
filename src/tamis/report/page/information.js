// Mutual information.

function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// The distance between two circles' centres at which they share `area`.
function distanceFor(a, b, area) {
  const cap = (own, other, distance) => {
    const angle = Math.acos(Math.max(-1, Math.min(1, (distance ** 2 + own ** 2 - other ** 2) / (2 * distance * own))));
    return own ** 2 * (angle - Math.sin(2 * angle) / 2);
  };
  let [near, far] = [Math.abs(a - b), a + b];
  for (let i = 0; i < 30; i++) {
    const middle = (near + far) / 2;
    [near, far] = cap(a, b, middle) + cap(b, a, middle) > area ? [middle, far] : [near, middle];
  }
  return near;
}

// Areas are in proportion to the bits.
function venn({column, entropy, target_entropy, shared}) {
  const unit = 88 ** 2 / (Math.max(entropy, target_entropy) || 1);
  const [a, b] = [entropy, target_entropy].map((bits) => Math.sqrt(unit * bits));
  const distance = distanceFor(a, b, Math.PI * unit * shared);
  const left = 210 - (distance + b - a) / 2;
  const circle = (cx, r, colour) => svg('circle', {cx, cy: 122, r, fill: colour, 'fill-opacity': 0.35, stroke: colour});
  const part = (x, name, bits) => svg(
      'g', {}, svg('text', {x, y: 238, class: 'amount'}, Math.max(0, bits).toFixed(2)), svg('text', {x, y: 256}, name));
  return el(
      'div',
      svg('svg', {viewBox: '0 0 420 266', class: 'venn', role: 'img', 'aria-label': 'Venn diagram of entropies'},
          circle(left, a, BLUE), circle(left + distance, b, ORANGE),
          svg('text', {x: 110, y: 20}, `H(X) = ${entropy.toFixed(2)}`),
          svg('text', {x: 310, y: 20}, `H(Y) = ${target_entropy.toFixed(2)}`),
          part(80, 'H(X | Y), blue alone', entropy - shared), part(210, 'I(X; Y), both', shared),
          part(340, 'H(Y | X), orange alone', target_entropy - shared)),
      el('p.small.faint',
         `X is ${column} and Y is ${
             data.target.name}, in bits. Numbers are cut into ten bins here, so the overlap can differ from the bar.`));
}

function informationSection() {
  const ranking = charts.information;
  if (!ranking) return null;
  const {select, place} = chooser('Column', ranking.map((each) => each.column), (i) => venn(ranking[i]));
  return section(
      'Mutual information',
      'A longer bar means that the column, by itself and in any shape, leaves less doubt about the target.',
      el('div.grid', rankingBars('Mutual information', ranking.slice(0, 15), {title: 'bits'}),
         panel(['The overlap for ', select], place)),
      modelLimit(15, true));
}
