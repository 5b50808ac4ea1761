// What went in and came out, the scores, and what should worry the reader.

const WORRIES = ['leak', 'warning', 'codes', 'strays'];

function figure(title, value, note) {
  return el('div', el('span.faint.small', title), el('b', value), el('span.faint.small', note));
}

function summaryFigures() {
  if (!('rows_read' in data)) {
    return [
      figure('Rows', whole(data.rows), data.format), figure('Columns', whole(data.column_count), kindsOf(data.columns))
    ];
  }
  const score = data.score;
  const metric = score?.metric === 'auc' ? 'AUC' : 'R²';
  return [
    figure('Rows', whole(data.rows_prepared), `of ${whole(data.rows_read)} read`),
    figure(
        'Columns kept', whole(data.kept_count),
        `of ${whole(data.column_count)}, as ${whole(data.columns_prepared)} prepared`),
    score &&
        figure(`${metric}, kept columns`, score.selected.toFixed(3), `± ${score.selected_spread.toFixed(3)}, held out`),
    score && figure(`${metric}, all columns`, score.all.toFixed(3), `± ${score.all_spread.toFixed(3)}, held out`),
    score?.ks && figure('PR-AUC', score.pr_auc.toFixed(3), `${score.pr_auc_note}; KS ${score.ks.toFixed(3)}`),
  ];
}

function kindsOf(columns) {
  const groups = Object.entries(Object.groupBy(columns, (column) => column.kind));
  return columns.length === data.column_count &&
      groups.map(([kind, own]) => counted(own.length, kind).replace(/ys$/, 'ies')).join(', ');
}

function scorePanel(score) {
  const names = score.models.map((model) => model.model);
  const traces =
      [
        ['unconstructed', 'Without the search', GREY, 'x-thin', -0.24], ['all', 'All columns', GREY, 'circle-open', 0],
        ['selected', 'Kept columns', BLUE, 'circle', 0.24]
      ].filter(([key]) => score.models[0][key])
          .map(([key, name, color, symbol, offset]) => {
            const points = score.models.flatMap((model, i) => model[key].map((value) => [value, i + offset]));
            return {
              name,
              mode: 'markers',
              x: points.map(([value]) => value),
              y: points.map(([, place]) => place),
              marker: {color, symbol, size: 9, line: {width: 1.5, color}},
              ...hovering(points.map(([value]) => `${name}: ${value.toFixed(3)}`)),
            };
          });
  return panel(
      'Held-out scores', plot('Held-out scores', 150, traces, {...LEGEND, yaxis: downward(names)}),
      el('p.small', score.construction, ' ', score.conclusion, ' ', el('span.faint', `${score.method}.`)));
}

function changesPanel() {
  const total = (topics, noun, verb) => {
    const own = data.totals.filter((each) => topics.includes(each.topic));
    const sum = (key) => own.reduce((count, each) => count + each[key], 0);
    return own.length > 0 &&
        el('li',
           noun ? `${counted(sum('count'), noun)} ${verb}, in ${counted(sum('columns'), 'column')}` :
                  `${counted(sum('columns'), 'column')} ${verb}`);
  };
  const found = (data.made ?? []).filter((own) => own.formula).length;
  const general = data.findings.filter((finding) => !finding.column && !WORRIES.includes(finding.topic));
  const items = [
    general.map((finding) => findingItem(finding)),
    total(['useless'], '', 'set aside as of no use'),
    total(['leak'], '', 'dropped for restating the target'),
    total(['extremes'], 'far value', 'moved to an indicator'),
    total(['categorised'], '', 'also taken as a category or a curve'),
    found > 0 && el('li', `${counted(found, 'column')} made by a search`),
    total(['clipped'], 'value', 'clipped'),
    total(['blanked'], 'value', 'blanked'),
    total(['flagged'], 'value', 'flagged'),
    total(['neighbours'], 'gap', 'offered a neighbour\'s value'),
    total(['filled'], 'gap', 'filled'),
    total(['binned'], '', 'cut into bins'),
    total(['encoded'], '', 'encoded as numbers'),
    total(['scaled'], '', 'scaled'),
    total(['merged'], '', 'merged'),
    total(['rejected'], '', 'dropped by selection'),
  ].flat().filter((item) => item);
  return items.length > 0 && panel('What was done', el('ul.notes', items));
}

function worriesPanel() {
  const worries = WORRIES.flatMap((topic) => data.findings.filter((finding) => finding.topic === topic));
  if (charts.failure) worries.push({text: `some charts could not be drawn: ${charts.failure}`});
  const list = el('ul.notes.alerts');
  const more = firstFew(list, worries, 5, (finding) => findingItem(finding));
  return el('div.spaced', el('h3', 'Warnings'), worries.length ? [list, more] : el('p.faint', 'None.'));
}

function summarySection() {
  const guide = data.score ?
      'The scores come from rows that had no part in any choice, so they say what to expect on new ones.' :
      'Start with the warnings: each names a cause, and any flag that acts on it.';
  return section(
      'Summary', guide, el('div.grid.figures', summaryFigures()),
      el('div.grid', changesPanel(), data.score && scorePanel(data.score)), worriesPanel());
}
