// The target: the balance of its classes or the spread of its values, and its course in time.

function balancePanel() {
  const {name, classes, class_rows} = data.target;
  const rows = class_rows.reduce((a, b) => a + b, 0);
  const order = range(classes.length).sort((a, b) => class_rows[b] - class_rows[a]);
  const shown = order.slice(0, PALETTE.length);
  const colourOf = (place) => ({background: PALETTE[place]});
  return panel(
      `Classes of ${name}`,
      el('div.balance',
         shown.map((k, place) => styled(el('span'), {...colourOf(place), width: `${100 * class_rows[k] / rows}%`}))),
      el('ul.notes.small',
         shown.map(
             (k, place) =>
                 el('li', styled(el('span.swatch'), colourOf(place)), el('b', classes[k]),
                    `: ${percent(class_rows[k] / rows)} `, el('span.faint', `· ${counted(class_rows[k], 'row')}`))),
         order.length > shown.length && el('li.faint', `and ${order.length - shown.length} rarer classes`)));
}

function targetPanel() {
  if (!data.target) return null;
  if (data.target.classes.length) return balancePanel();
  const own = charts.distributions.find((each) => each.column === data.target.name);
  return own && panel(`Values of ${data.target.name}`, distributionPlot(own.before, BLUE));
}

function timelineSection() {
  if (!charts.timeline?.values.length) return null;
  const scored = data.score ? ' The score comes from the latest rows, predicted from earlier ones.' : '';
  return section(
      'Over time',
      `Each point sums up ${data.target.name} for an equal number of rows, in the order of ${charts.timeline.column}.${
          scored}`,
      relationPlot(charts.timeline, 240), limit(0, 0, '', charts.sample_rows));
}
