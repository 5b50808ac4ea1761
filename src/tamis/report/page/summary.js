// What went in and came out, and the scores.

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
    figure(
        'Rows', whole(data.rows_prepared),
        data.rows_prepared < data.rows_read ? `of ${whole(data.rows_read)} read` : 'none set aside'),
    figure(
        'Columns kept', `${whole(data.kept_count)} of ${whole(data.column_count)}`,
        `${whole(data.columns_prepared)} once prepared`),
    score && figure(`${metric} on held-out rows`, score.selected.toFixed(3), `± ${score.selected_spread.toFixed(3)}`),
    score?.ks && figure('PR-AUC', score.pr_auc.toFixed(3), `KS ${score.ks.toFixed(3)}`),
  ];
}

function kindsOf(columns) {
  const groups = Object.entries(Object.groupBy(columns, (column) => column.kind));
  return columns.length === data.column_count &&
      groups.map(([kind, own]) => counted(own.length, kind).replace(/ys$/, 'ies')).join(', ');
}

function scoreChart(score) {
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
  return el(
      'div',
      plot(
          'Held-out scores', 170, traces,
          {...LEGEND, xaxis: titled(score.metric === 'auc' ? 'AUC' : 'R²'), yaxis: downward(names)}),
      el('p.small', score.naive?.text, ' ', score.construction, ' ', score.conclusion, ' ',
         el('span.faint', `${score.method}.`, score.ks && ` PR-AUC and KS are ${score.pr_auc_note}.`)));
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
  const general = data.findings.filter((finding) => !finding.column && !WORRIES.includes(finding.topic));
  const items = [
    general.map((finding) => findingItem(finding)),
    total(['categorised'], '', 'also taken as a category or a curve'),
    total(['clipped'], 'value', 'clipped'),
    total(['blanked'], 'value', 'blanked'),
    total(['flagged'], 'value', 'flagged'),
    total(['neighbours'], 'gap', 'offered a neighbour\'s value'),
    total(['filled'], 'gap', 'filled'),
    total(['binned'], '', 'cut into bins'),
    total(['encoded'], '', 'encoded as numbers'),
    total(['scaled'], '', 'scaled'),
    total(['merged'], '', 'merged'),
  ].flat().filter((item) => item);
  return items.length > 0 && panel('Cleaned and encoded', el('ul.notes.small', items));
}

function summarySection() {
  const isPrepared = 'rows_read' in data;
  return section(
      'Summary',
      isPrepared ? 'Choose any name to see the evidence for it.' :
                   'Each thing to check names its cause, and any flag that acts on it.',
      el('div.grid.figures', summaryFigures()), worriesPanel(),
      isPrepared && el('div.grid.spaced', madePanel(), droppedPanel()),
      el('div.grid.spaced', targetPanel(), changesPanel()));
}

function scoreSection() {
  return data.score &&
      section(
             'Score',
             'The scores come from rows that had no part in any choice, so they say what to expect on new ones.',
             scoreChart(data.score));
}
