// Outliers, gaps and correlation: the sections that need no target.

function boxCard({column, quartiles, whiskers, fences, share, marks, extremes}) {
  const dots = [...marks, ...extremes.map(([, value]) => value)];
  const [q1, median, q3] = quartiles;
  const traces = [
    {
      type: 'box',
      orientation: 'h',
      y: [0],
      q1: [q1],
      median: [median],
      q3: [q3],
      lowerfence: [whiskers[0]],
      upperfence: [whiskers[1]],
      width: 0.9,
      line: {color: BLUE, width: 1.5},
      hoverinfo: 'skip',
    },
    {
      mode: 'markers',
      x: quartiles,
      y: [0, 0, 0],
      marker: {color: CLEAR},
      ...hovering(['Q1', 'Median', 'Q3'].map((name, i) => `${name} ${measure(quartiles[i])}`))
    },
    {
      mode: 'markers',
      x: dots,
      y: dots.map(() => 0),
      marker: {color: q1 === q3 ? GREY : ORANGE, size: 5, opacity: 0.7},
      ...hovering(dots.map(measure))
    },
    {
      mode: 'lines',
      x: fences.flatMap((fence) => [fence, fence, null]),
      y: [-0.8, 0.8, null, -0.8, 0.8, null],
      line: {color: GREY, width: 1, dash: 'dot'},
      ...hovering(fences.flatMap((fence) => Array(3).fill(`Fence ${measure(fence)}`))),
    },
  ];
  const places = extremes.slice(0, 3).map(([place, value]) => `${measure(value)} (${place})`);
  const done = findingsOf(column, 'clipped', 'blanked', 'flagged').map((finding) => sentence(finding.text));
  return panel(
      breakable(column), plot(`Box plot of ${column}`, 78, traces, {
        margin: {l: 12, r: 12, t: 2, b: 24},
        xaxis: {showgrid: false, nticks: 6},
        yaxis: {visible: false, range: [-1, 1]}
      }),
      el('p.small',
         q1 === q3 ? `${percent(1 - share)} are ${measure(median)}, so the rest are not outliers. ` :
             places.length ? `${percent(share)} outside. ` :
                             'None outside.',
         el('span.faint', places.length > 0 && `Furthest: ${places.join(', ')}. `, done.map((text) => `${text}. `))));
}

function outliersSection() {
  const {boxes, of} = charts.outliers;
  const grid = el('div.grid.boxes');
  return boxes.length > 0 &&
      section(
             'Outliers',
             'A box holds the middle half of the values, and orange dots lie outside the dotted fences, 1.5 box lengths beyond it.',
             grid, firstFew(grid, boxes, 9, boxCard),
             limit(boxes.length, of, 'columns of numbers', charts.sample_rows));
}

function gapsSection() {
  const {columns, stretches, of} = charts.gaps;
  const words =
      el('p.limit', 'In a category, ', el('code', 'NA'), ' or ', el('code', '?'),
         ' is a level of its own, and a gap only with ', el('code', '--missing'), '.');
  if (!columns.length) return section('Gaps', 'No cell is blank.', words);
  const rows = stretches.at(-1);
  const names = columns.map((each) => each.column);
  const trace = {
    type: 'heatmap',
    x: stretches,
    y: range(names.length),
    z: columns.map((each) => each.by_stretch.map((gaps, i) => Math.sqrt(gaps / (stretches[i + 1] - stretches[i])))),
    zmin: 0,
    zmax: 1,
    ygap: 4,
    colorscale: [[0, 'rgba(150,160,175,0.12)'], [0.001, 'rgba(230,159,0,0.2)'], [1, 'rgba(213,94,0,1)']],
    showscale: false,
    hoverinfo: 'text',
    text: columns.map(
        (each) => each.by_stretch.map(
            (gaps, i) => `${counted(gaps, 'gap')} in rows ${whole(stretches[i] + 1)} to ${whole(stretches[i + 1])}`)),
  };
  const treatment = (name) => {
    const column = data.columns.find((each) => each.name === name);
    if (name === data.target?.name) return 'Those rows were set aside';
    if (!column?.kept) return column ? 'The column was dropped' : '';
    const done = findingsOf(name, 'neighbours', 'filled').map((finding) => finding.text).join('; ');
    return done                                                            ? sentence(done) :
        column.kind === 'category' && findingsOf(name, 'encoded').length   ? 'A level of their own' :
        data.steps.includes('fill') && data.rows_prepared < data.rows_read ? 'Those rows were set aside' :
                                                                             'Not filled';
  };
  const headings = [['.name', 'Column'], ['.number', 'Gaps'], ['.number', 'Share'], ['.faint', 'What was done']];
  const cells =
      columns.map((each) => [each.column, whole(each.gaps), percent(each.gaps / rows), treatment(each.column)]);
  return section(
      'Gaps',
      'Each strip is a column from its first row to its last; the stronger the orange, the more cells are missing there.',
      plot(
          'Where the gaps are', 24 * names.length + 60, [trace],
          {margin: {l: 8, r: 12, t: 6, b: 50}, xaxis: {...titled('row'), showgrid: false}, yaxis: downward(names)}),
      'rows_read' in data && tableOf(headings, cells), limit(names.length, of, 'columns with gaps'), words);
}

function correlationSection() {
  if (!charts.correlation) return null;
  const {columns, r, of} = charts.correlation;
  const places = range(columns.length);
  const trace = {
    type: 'heatmap',
    x: places,
    y: places,
    z: r,
    zmin: -1,
    zmax: 1,
    xgap: 1,
    ygap: 1,
    colorscale: [
      [0, 'rgba(213,94,0,1)'], [0.499, 'rgba(213,94,0,0.04)'], [0.501, 'rgba(31,119,190,0.04)'],
      [1, 'rgba(31,119,190,1)']
    ],
    colorbar: {thickness: 10, outlinewidth: 0, lenmode: 'pixels', len: 160, y: 1, yanchor: 'top', tickvals: [-1, 0, 1]},
    hoverinfo: 'text',
    hoverongaps: false,
    text: r.map(
        (row, i) =>
            row.map((value, j) => `${label(columns[i], 36)} and ${label(columns[j], 36)}: ${value?.toFixed(2)}`)),
  };
  const room = document.querySelector('main').clientWidth;
  const side = Math.min(room - 150, 240 + 10 * columns.length, 60 * columns.length);
  const ticks = {tickfont: {size: Math.min(12, side / columns.length)}, constrain: 'domain'};
  const width = room < 600 ? 14 : 24;
  const map = plot('Correlations', side + 130, [trace], {
    xaxis: {...namedAxis(columns, width), ...ticks, tickangle: -50},
    yaxis: {...downward(columns, width), ...ticks, scaleanchor: 'x', constraintoward: 'top'},
  });
  const pairs = r.flatMap((row, i) => row.slice(0, i).map((value, j) => [`${columns[j]} and ${columns[i]}`, value]))
                    .filter(([, value]) => value !== null)
                    .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const strongest = tableOf(
      [['', 'Strongest pairs'], ['.number', 'r']],
      pairs.slice(0, 8).map(([names, value]) => [names, value.toFixed(2)]));
  return section(
      'Correlation', 'Blue columns rise together and orange ones move apart; columns that are alike sit side by side.',
      styled(
          el('div', styled(map, {flex: `0 1 ${side + 170}px`, minWidth: 0}), styled(strongest, {flex: '1 1 12rem'})),
          {display: 'flex', flexWrap: 'wrap', gap: '1rem 2rem'}),
      limit(columns.length, of, 'columns of numbers', charts.sample_rows));
}
