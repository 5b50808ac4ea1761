// The columns that were made from others, and the tables of bins.

// The first column is text, and so are those in `texts`.
function plainTable(titles, items, cellsOf, texts = []) {
  const classes = (i) => i === 0 ? '.name' : texts.includes(i) ? '.wide.faint.small' : '.number';
  const table =
      el('table.columns',
         el('thead', el('tr', titles.map((title, i) => el(`th${classes(i).replace('.small', '')}`, title)))));
  const more = firstFew(
      table, items, 12, (item) => el('tbody', el('tr', cellsOf(item).map((cell, i) => el(`td${classes(i)}`, cell)))));
  return [el('div.scroll', table), more];
}

// A share of the importance and a gain are both shares of what is explained, so they are ranked together.
const rankedMade = () => (data.made ?? []).toSorted((a, b) => (b.gain || b.importance) - (a.gain || a.importance));

function madeSection() {
  const made = rankedMade();
  if (!made.length) return null;
  const measures = ['Importance', 'Gain'].filter((title) => made.some((own) => own[title.toLowerCase()] > 0));
  const sharesOf = (own) =>
      measures.map((title) => own[title.toLowerCase()]).map((share) => share > 0 && percent(share));
  const guide = measures.includes('Gain') ?
      'A gain is the share of the target that a column explained in the search, beyond the columns before it.' :
      'The recipe makes these again for new rows.';
  const table = plainTable(
      ['Column', ...measures, 'What it is'], made,
      (own) => [breakable(own.name), ...sharesOf(own), breakable(own.description)], [measures.length + 1]);
  return Object.assign(section('Made columns', guide, table), {id: 'made'});
}

function binsSection() {
  const columns = data.columns.filter((column) => column.bins);
  if (!columns.length) return null;
  const {name, classes} = data.target;
  const hasEvidence = classes.length === 2;
  const titles = ['Bin', 'Rows', classes.length ? 'Events' : 'Mean', ...(hasEvidence ? ['WoE', 'IV'] : [])];
  const cellsOf = ({bin, rows, mean, woe, iv}) =>
      [bin, whole(rows), classes.length ? percent(mean) : measure(mean),
       ...(hasEvidence ? [woe.toFixed(3), iv.toFixed(3)] : [])];
  const valueOf = (column) => column.bins.reduce((sum, bin) => sum + (bin.iv ?? 0), 0);
  const panels = columns.toSorted((a, b) => valueOf(b) - valueOf(a))
                     .map(
                         (column) => panel(
                             hasEvidence ? `${column.name}, IV ${valueOf(column).toFixed(3)}` : column.name,
                             plainTable(titles, column.bins, cellsOf)));
  const guide = hasEvidence ?
      `An event is ${name} = ${
          classes[1]}. A weight of evidence above 0 means more of them. These are the bins' own figures; the woe encoding shrinks them a little towards 0.` :
      classes.length ? 'An event is a row of the rarest class.' :
                       `Each bin has the mean of ${name}.`;
  return section('Bins', guide, el('div.grid', panels));
}
