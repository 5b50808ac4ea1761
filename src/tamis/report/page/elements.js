// Builds the page. Children that are strings become text nodes, so no name or value is ever read as markup.

const data = JSON.parse(document.getElementById('data').textContent);
const charts = data.charts;

// `spec` is a tag and any classes, as in 'td.number.faint'.
function el(spec, ...children) {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  element.append(...children.flat(Infinity).filter((child) => child));
  return element;
}

function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

const whole = (number) => number.toLocaleString('en-US');
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? '' : 's'}`;
const percent = (share) => share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const range = (count) => [...Array(count).keys()];

function measure(value) {
  if (value === null) return 'a gap';
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(3);
  return value.toLocaleString(
      'en-US',
      {useGrouping: size >= 1e4, ...(size < 1e4 ? {maximumSignificantDigits: 5} : {maximumFractionDigits: 0})});
}

const dateOf = (days) => days === null ? null : new Date(days * 864e5).toISOString().slice(0, 16).replace('T', ' ');

function section(title, guide, ...children) {
  return el('section', el('h2', title), el('p.guide', guide), children);
}

function panel(title, ...children) {
  return el('div', el('h3', title), children);
}

// `headings` are pairs of a cell's classes and its content.
function tableOf(headings, rows) {
  const head = el('tr', headings.map(([classes, text]) => el(`th${classes}`, text)));
  const body = rows.map(
      (cells) => el(
          'tr', cells.map((cell, i) => el(`td${headings[i][0]}`, typeof cell === 'string' ? breakable(cell) : cell))));
  return el('div.scroll', el('table', el('thead', head), el('tbody', body)));
}

// Fills `container` with what `make` gives for the first few items, and returns a button for the rest.
function firstFew(container, items, few, make) {
  const shown = items.length <= few + 2 ? items.length : few;
  container.append(...items.slice(0, shown).map(make));
  const button = el('button.more', `Show all ${whole(items.length)}`);
  button.hidden = shown === items.length;
  button.onclick = () => {
    container.append(...items.slice(shown).map(make));
    button.remove();
  };
  return button;
}

// A list of names to choose from. `draw` gets the chosen one's position, now and on each change.
function chooser(label, names, draw) {
  const select = el('select', names.map((name) => el('option', name)));
  const place = el('div', draw(0));
  select.ariaLabel = label;
  select.onchange = () => place.replaceChildren(draw(select.selectedIndex));
  return {select, place};
}

// Says what a section leaves out.
function limit(shown, all, noun, sampleRows, more) {
  const rows = data.rows_read ?? data.rows;
  const parts = [];
  if (shown < all) parts.push(`The ${data.target ? 'top' : 'first'} ${whole(shown)} of ${whole(all)} ${noun}.`);
  if (sampleRows < rows) parts.push(`From ${whole(sampleRows)} of the ${whole(rows)} rows.`);
  if (more) parts.push(more);
  return parts.length > 0 && el('p.limit', parts.join(' '));
}

// How the models' sample favours rare classes, or nothing.
function enrichment() {
  return charts.models.is_enriched ? 'Rare classes were sampled more densely than common ones.' : '';
}

// `isEven` is for a section whose sample has the classes in their own proportions.
function modelLimit(shown = Infinity, isEven = false) {
  const {columns, of, rows, even_rows, pooled} = charts.models;
  const notes = [
    !(isEven && even_rows < rows) && enrichment(),
    data.target.past_importance > 0 && 'It shows the columns as they were read, without lags or windows.',
    pooled.length > 0 &&
        `In ${pooled.join(', ')}, levels with under 10 of these rows count as one, ` +
            'so such a column can rank lower here than in the table of columns.'
  ];
  return limit(
      Math.min(shown, columns), of, 'usable columns', isEven ? even_rows : rows,
      notes.filter((note) => note).join(' '));
}

function findingsOf(column, ...topics) {
  return data.findings.filter(
      (finding) => finding.column === column && (!topics.length || topics.includes(finding.topic)));
}

function findingItem(finding, withColumn = true) {
  const lead = withColumn && finding.column;
  return el(
      'li', lead && [el('b', finding.column), ': '],
      (lead ? finding.text : sentence(finding.text))
          .split(/(--[a-z]\S*[^\s.,])/)
          .map((part, i) => i % 2 ? el('code', part) : part),
      finding.flag && [' ', el('span.faint', '· undo with '), el('code', finding.flag)]);
}
