// What models make of the columns: importance, SHAP, the Lasso, and how far they agree.

function importanceSection() {
  if (!charts.permutation) return null;
  const order = charts.permutation.slice(0, 15);
  const gini = order.map(({column}) => charts.gini.find((each) => each.column === column));
  return section(
      'Gini and permutation importance',
      'Where the two differ, trust permutation: Gini importance favours columns with many values, even of noise.',
      el('div.grid',
         panel(
             'What a forest used',
             rankingBars('Gini importance', gini, {title: 'share of Gini importance', colour: GREY})),
         panel('What it loses when a column is shuffled', rankingBars('Permutation importance', order, {
                 title: ['fall in out-of-bag R²', '', 'fall in out-of-bag AUC'][data.target.classes.length] ??
                     'rise in out-of-bag log loss'
               }))),
      modelLimit(15));
}

const holdsLevels = (column) => column.values.some((value) => typeof value === 'string');
const effectTitle = () => charts.shap.class === null ? `effect on ${data.target.name}` :
                                                       `effect on P(${data.target.name} = ${charts.shap.class})`;

// Dots that would overlap step outwards in turn, within a band of this height.
function swarm(effects, reach, height) {
  const counts = new Map();
  const steps = effects.map((effect) => {
    const bin = Math.round(90 * effect / reach);
    const place = counts.get(bin) ?? 0;
    counts.set(bin, place + 1);
    return Math.ceil(place / 2) * (place % 2 ? 1 : -1);
  });
  const step = Math.min(0.07, height / Math.max(...counts.values()));
  return steps.map((each) => each * step);
}

function beeswarm(columns) {
  const reach = Math.max(...columns.flatMap((column) => column.effects.map(Math.abs))) || 1;
  const traces = columns.map((column, i) => {
    const sorted = holdsLevels(column) ? [] : column.values.filter((value) => value !== null).sort((a, b) => a - b);
    const [low, high] = [0.05, 0.95].map((share) => sorted[Math.floor(share * sorted.length)]);
    const colour = (value) => {
      if (typeof value !== 'number') return PALETTE[3];
      const share = high > low ? Math.max(0, Math.min(1, (value - low) / (high - low))) : +(value > low);
      return `rgb(${[[43, 230], [131, 125], [198, 0]].map(([from, to]) => Math.round(from + share * (to - from)))})`;
    };
    return {
      mode: 'markers',
      x: column.effects,
      y: swarm(column.effects, reach, 0.75).map((offset) => i + offset),
      marker: {size: 4.5, opacity: 0.8, color: column.values.map(colour)},
      ...hovering(column.values.map(
          (value) => `${column.column}: ${
              column.days                   ? dateOf(value) :
                  typeof value === 'string' ? value :
                                              measure(value)}`)),
    };
  });
  return plot(
      'SHAP values', 34 * columns.length + 64, traces,
      {xaxis: {...titled(effectTitle()), zeroline: true}, yaxis: downward(columns.map((column) => column.column))});
}

function dependence(column) {
  const trace = {mode: 'markers', marker: {size: 5, opacity: 0.55, color: BLUE}, hoverinfo: 'skip'};
  const effect = {...titled(effectTitle()), zeroline: true};
  if (!holdsLevels(column)) {
    return plot(
        'Dependence', 250,
        [{...trace, hoverinfo: 'x+y', x: column.days ? column.values.map(dateOf) : column.values, y: column.effects}],
        {yaxis: effect});
  }
  const mean = (rows) => rows.reduce((sum, row) => sum + column.effects[row], 0) / rows.length;
  const levels = [...Map.groupBy(range(column.values.length), (row) => column.values[row] ?? '(gap)')]
                     .sort((a, b) => b[1].length - a[1].length)
                     .slice(0, 12)
                     .sort((a, b) => mean(b[1]) - mean(a[1]));
  const traces = levels.map(([, rows], i) => ({
                              ...trace,
                              x: rows.map((row) => column.effects[row]),
                              y: rows.map((row) => i + (row * 0.618 % 1 - 0.5) / 2)
                            }));
  return plot('Dependence', 250, traces, {xaxis: effect, yaxis: downward(levels.map(([name]) => name), 16)});
}

function shapSection() {
  if (!charts.shap) return null;
  const columns = charts.shap.columns;
  const panels = range(Math.min(3, columns.length)).map((first) => {
    const order = [...columns.slice(first), ...columns.slice(0, first)];
    const {select, place} = chooser('Column', order.map((each) => each.column), (i) => dependence(order[i]));
    return panel(select, place);
  });
  return section(
      'SHAP',
      'Each dot is a row, placed by how far the column moved its prediction: blue for low values, orange for high, pink for levels and gaps.',
      beeswarm(columns), el('div.grid.thirds.spaced', panels),
      limit(
          columns.length, charts.models.of, 'usable columns', columns[0].values.length,
          enrichment() && `${enrichment()} Effects on a probability are larger here than in the whole table.`));
}

function lassoSection() {
  if (!charts.lasso) return null;
  const {penalties, columns} = charts.lasso;
  const names = abbreviated(columns.map(({column}) => column), 28);
  const traces =
      columns.map(({column, effects}, i) => ({
                    name: plain(names[i]),
                    mode: 'lines',
                    x: penalties,
                    y: effects,
                    showlegend: i < PALETTE.length,
                    line: i < PALETTE.length ? {width: 2, dash: i < 4 ? 'solid' : 'dash'} : {width: 1, color: GREY},
                    ...hovering(effects.map((effect) => `${column}: ${effect}`)),
                  }));
  const legend = document.querySelector('main').clientWidth < 600 ? LEGEND : {showlegend: true};
  return section(
      'Lasso path',
      'The penalty relaxes from left to right, and the sooner a line leaves zero, the more a linear model needs that column.',
      plot('Lasso path', 360, traces, {
        ...legend,
        xaxis: {
          ...titled('penalty'),
          type: 'log',
          autorange: 'reversed',
          dtick: 'D2',
          tickformat: '~g',
          minorloglabels: 'complete'
        },
        yaxis: {...titled('standardised effect'), zeroline: true},
      }),
      modelLimit());
}

function growthSection() {
  if (!charts.growth) return null;
  const {metric, sizes, scores, columns, held_out_rows} = charts.growth;
  const added = sizes.map((size, i) => {
    const first = sizes[i - 1] ?? 0;
    return size - first > 1 ? `${size - first} more: ${size} in all` : columns[first];
  });
  const trace = {
    mode: 'lines+markers',
    y: range(sizes.length),
    x: scores,
    ...hovering(scores.map((score, i) => `${counted(sizes[i], 'column')}: ${score.toFixed(3)}`))
  };
  return section(
      'Score as columns are added',
      'Each line adds to those above it; once the dots stop moving right, more columns no longer help.',
      plot('Score by columns', 24 * sizes.length + 60, [trace], {
        xaxis: titled(`held-out ${metric === 'auc' ? 'AUC' : 'R²'}`),
        yaxis: downward(added.map((name, i) => i ? `+ ${name}` : name), 26)
      }),
      el('p.limit',
         `A small forest on the raw columns, scored on ${
             counted(held_out_rows, 'row')} that had no part in ordering them.`));
}

function agreementSection() {
  if (!charts.agreement) return null;
  const {columns, with_others} = charts.agreement;
  const methods = {
    pearson: 'Correlation',
    mi: 'Information',
    lasso: 'Lasso',
    mdi: 'Gini',
    permutation: 'Permutation',
    shap: 'SHAP'
  };
  const keys = Object.keys(methods);
  const table = tableOf([['.name', 'Column'], ...keys.map((key) => ['.number', methods[key]])], [
    ...columns.map(({column, ranks}) => [column, ...keys.map((key) => String(ranks[key]))]),
    [
      el('span.faint.small', 'Mean rank correlation with the other methods'),
      ...keys.map((key) => with_others[key]?.toFixed(2))
    ],
  ]);
  table.classList.add('ranks');
  columns.forEach(({ranks}, i) => keys.forEach((key, j) => {
    const strength = 45 * (1 - (ranks[key] - 1) / columns.length) ** 3;
    styled(
        table.querySelector('tbody').rows[i].cells[j + 1],
        {background: `color-mix(in srgb, ${BLUE} ${strength}%, transparent)`});
  }));
  return section(
      'How far the methods agree',
      'Each cell is a column\'s rank, and one that is strong across its whole row matters however you measure.', table,
      modelLimit());
}
