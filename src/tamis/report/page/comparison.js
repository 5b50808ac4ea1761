// The page of a comparison: how far each column has moved, and the two distributions side by side.

function binNames(column) {
  if (column.levels) return [...column.levels, 'others', 'gaps'];
  const isDate = column.clock && column.clock !== 'time_of_day';
  const edges = column.edges.map((edge) => isDate ? dateOf(edge).slice(0, 10) : measure(edge));
  if (!edges.length) return ['values', 'gaps'];
  return [`below ${edges[0]}`, ...edges.map((edge) => `from ${edge}`), 'gaps'];
}

function overlay(column) {
  const all = binNames(column);
  const shown = range(all.length).filter((bin) => column.counts.some((counts) => counts[bin] > 0));
  const names = shown.map((bin) => all[bin]);
  const traces = column.counts.map((counts, side) => {
    const total = counts.reduce((sum, count) => sum + count);
    const shares = shown.map((bin) => counts[bin] / total);
    return {
      type: 'bar',
      orientation: 'h',
      name: label(data.inputs[side]),
      y: range(names.length),
      x: shares,
      marker: {color: [GREY, BLUE][side]},
      ...hovering(names.map((name, i) => `${name}: ${percent(shares[i])} of ${data.inputs[side]}`)),
    };
  });
  return panel(
      `${column.name} · PSI ${column.psi.toFixed(3)}`,
      plot(
          `The two distributions of ${column.name}`, 24 * names.length + 80, traces,
          {xaxis: {tickformat: '.0%'}, yaxis: downward(names, 20), bargap: 0.25, ...LEGEND}));
}

function movedSection() {
  const moved = data.columns.filter((column) => column.moved).length;
  const rows = data.columns.map(
      (column) =>
          [column.moved ? el('b', column.name) : column.name,
           column.psi.toFixed(3),
           column.gaps.some((share) => share > 0) && column.gaps.map(percent).join(' → '),
           column.new_levels?.rows > 0 &&
               `${counted(column.new_levels.rows, 'row')}: ${column.new_levels.examples.join(', ')}`,
  ]);
  const table = tableOf([['', 'Column'], ['.number', 'PSI'], ['.number', 'Gaps'], ['', 'New levels']], rows);
  const body = table.querySelector('tbody');
  const lines = [...body.children];
  body.replaceChildren();
  return section(
      'Columns',
      `${moved ? whole(moved) : 'None'} of ${
          counted(
              data.column_count,
              'column')} moved. A population stability index (PSI) under 0.1 is little, and one over 0.25 is much.`,
      data.findings.length > 0 && el('ul.notes.alerts', data.findings.map((finding) => findingItem(finding))), table,
      firstFew(body, lines, 15, (line) => line));
}

function separabilitySection() {
  if (data.auc === null) return null;
  const telling = data.columns.filter((column) => column.importance >= 0.005)
                      .sort((a, b) => b.importance - a.importance)
                      .slice(0, 12);
  return section(
      'Telling the rows apart',
      `A model that guesses which table a row is from reaches an AUC of ${
          data.auc.toFixed(
              2)} on held-out rows. At 0.5 the tables are alike, and at 1 they do not overlap. It sees no dates, text or identifiers.`,
      data.auc >= 0.6 && telling.length > 0 &&
          bars(
              'The columns that tell the rows apart', telling.map((column) => column.name),
              telling.map((column) => column.importance), {title: 'AUC lost when the column is shuffled'}));
}

function overlaysSection() {
  const grid = el('div.grid');
  return section(
      'Distributions', 'The share of each table\'s rows in each bin.', grid, firstFew(grid, data.columns, 6, overlay));
}
