// The table of columns. A row opens that column's charts.

function distributionPlot(distribution, colour) {
  if (distribution.levels) {
    return [
      bars('Rows of each level', distribution.levels, distribution.counts, {title: 'rows', colour, width: 18}),
      distribution.others > 0 && el('p.small.faint', `${counted(distribution.others, 'row')} have other levels.`)
    ];
  }
  const {counts, min, max, days} = distribution;
  const step = max / counts.length - min / counts.length;
  const values = distribution.values ?? range(counts.length).map((i) => min + step * (i + 0.5));
  const shown = values.map(days ? dateOf : measure);
  const trace = {
    type: 'bar',
    x: days ? shown : values,
    y: counts,
    marker: {color: colour},
    ...hovering(
        counts.map((count, i) => `${distribution.values ? '' : 'about '}${shown[i]}: ${counted(count, 'row')}`)),
  };
  return plot('Histogram', 190, [trace], {bargap: 0.08, yaxis: titled('rows')});
}

function relationPlot({levels, values, days, series}, height = 190) {
  const isShare = series[0].class !== null;
  const axis = {
    ...titled(
        series.length > 1 ? 'share of rows' :
            isShare       ? `${data.target.name} = ${series[0].class}` :
                            'mean'),
    tickformat: isShare ? '.0%' : ''
  };
  const traces = series.map(
      (each) => ({
        name: label(each.class ?? ''),
        ...(levels ? {type: 'bar', orientation: 'h', y: range(levels.length), x: each.means} : {
          mode: values.length > 20 ? 'lines' : 'lines+markers',
          x: days ? values.map(dateOf) : values,
          y: each.means
        }),
        ...hovering(each.means.map((mean) => `${each.class ?? 'mean'}: ${isShare ? percent(mean) : measure(mean)}`)),
      }));
  const legend = series.length > 1 ? LEGEND : {};
  const extra = series.length > 1 ? 20 * Math.ceil(series.length / 2) : 0;
  return levels ? plot(
                      'The target by level', 22 * levels.length + 56 + extra, traces,
                      {...legend, xaxis: axis, yaxis: downward(levels, 18), barmode: 'stack', bargap: 0.3}) :
                  plot('The target by value', height + extra, traces, {...legend, yaxis: axis});
}

// How the target varies with a column, in a sentence.
function describeRelation(column) {
  const relation = charts.distributions.find((each) => each.column === column.name)?.relation;
  if (!column.kept || relation?.series.length !== 1 || column.kind === 'date') return '';
  const [{means, class: event}] = relation.series;
  const known = range(means.length)
                    .filter((i) => means[i] !== null && relation.rows[i] >= 20)
                    .sort((a, b) => means[a] - means[b]);
  if (known.length < 2) return '';
  const show = (i) => event === null ? measure(+means[i].toPrecision(3)) : percent(means[i]);
  const what = event === null ? `The mean ${data.target.name}` : `The rate of "${event}"`;
  const where = (i) => relation.levels ?
      `for ${withoutMiddle(relation.levels[i], 40)}` :
      `near ${measure(+relation.values[i].toPrecision(relation.values[i] % 1 ? 3 : 15))}`;
  const [first, last] = relation.levels ? [known[0], known.at(-1)] : [known[0], known.at(-1)].sort((a, b) => a - b);
  const verb = relation.levels ? 'ranges' : means[first] < means[last] ? 'rises' : 'falls';
  return `${what} ${verb} from ${show(first)} ${where(first)} to ${show(last)} ${where(last)}.`;
}

function gapsOf(column) {
  const [unknown] = findingsOf(column.name, 'unknown');
  const share = unknown && Math.floor(100 * unknown.count / (data.rows_read ?? data.rows));
  return [
    column.gaps > 0 && el('div', whole(column.gaps)),
    unknown && el('div.mostly', `${share}% `, el('code', unknown.word))
  ];
}

function columnDetails(column) {
  const {before, after, relation} = charts.distributions.find((each) => each.column === column.name) ?? {};
  const rest = column.output_count - column.outputs?.length;
  return [
    el('div.grid.thirds', before && panel('As read', distributionPlot(before, 'kept' in column ? GREY : BLUE)),
       after && panel('Prepared', distributionPlot(after, BLUE)),
       relation && panel(`${data.target.name}, by this column`, relationPlot(relation))),
    el('ul.notes.small', findingsOf(column.name).map((finding) => findingItem(finding, false)),
       column.outputs?.some((name) => name !== column.name) &&
           el('li', `Became ${column.outputs.join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`),
       !before && el('li.faint', 'Only the top numbers, categories and dates have charts here.')),
  ];
}

// Each is a heading, its cells' classes, the value to sort by, and what to show for it.
function columnFields() {
  const top = Math.max(...data.columns.map((column) => column.importance));
  const count = (number) => number > 0 && whole(number);
  const importance = (share) => share > 0 && [styled(el('span.bar'), {width: `${3 * share / top}rem`}), percent(share)];
  const shared = [
    ['Kind', '.tight.faint', (column) => column.kind, String],
    ['Gaps', '.number', (column) => column.gaps, (_, column) => gapsOf(column)],
    ['Outliers', '.number.wide', (column) => column.outliers ?? 0, count],
  ];
  if (!('rows_read' in data)) {
    const values = (column) => column.common ?
        column.common.map(([level]) => level).join(', ') :
        column.examples ?
        column.examples.join(', ') :
        'min' in column ?
        [column.min, column.max].map((end) => column.kind === 'date' ? end : measure(end)).join(' to ') :
        '';
    return [
      ...shared, ['Distinct', '.number', (column) => column.distinct, count], ['Values', '.wide.faint', values, String]
    ];
  }
  return [
    ...shared,
    [
      'Fate', '.tight', (column) => +column.kept,
      (kept) => el(kept ? 'span.fate.kept' : 'span.fate', kept ? 'kept' : 'dropped')
    ],
    ...(top > 0 ? [['Importance', '.tight.wide', (column) => column.importance, importance]] : []),
    [
      'Reason', '.wide.small', (column) => column.reason,
      (reason, column) => [`${sentence(reason)}. `, el('span.faint', describeRelation(column))]
    ],
  ];
}

function columnRows(column, fields) {
  const button = el('button', el('span', breakable(column.name)));
  const row =
      el('tr.row', el('td.name', button),
         fields.map(([, classes, value, show]) => el(`td${classes}`, show(value(column), column))));
  const cell = el('td');
  const details = el('tr.details', cell);
  details.hidden = true;
  button.ariaExpanded = false;
  row.onclick = () => {
    cell.colSpan = [...row.cells].filter((each) => each.offsetParent).length;
    button.ariaExpanded = details.hidden;
    details.hidden = !details.hidden;
    cell.replaceChildren(...(details.hidden ? [] : columnDetails(column)));
  };
  return Object.assign(el('tbody', row, details), {column: column.name});
}

// Opens a column's row, which may not have been among the first few.
function showColumn(name) {
  const find = () => [...document.querySelectorAll('#columns tbody')].find((body) => body.column === name);
  if (!find()) {
    Object.assign(document.querySelector('#columns input'), {value: ''}).oninput();
    document.querySelector('#columns button.more').click();
  }
  if (find().rows[1].hidden) find().rows[0].click();
  find().scrollIntoView({block: 'center'});
}

function columnsSection() {
  const fields = columnFields();
  const columns = data.columns.toSorted((a, b) => b.kept - a.kept || b.importance - a.importance || 0);
  const search =
      Object.assign(el('input'), {type: 'search', placeholder: 'Search names, kinds and reasons', ariaLabel: 'Search'});
  const head = el('thead');
  const table = el('table.columns');
  const footer = el('div');
  const show = () => {
    const words = search.value.toLowerCase().trim();
    const found =
        columns.filter((column) => [column.name, column.kind, column.reason].join('\n').toLowerCase().includes(words));
    table.replaceChildren(head);
    footer.replaceChildren(
        found.length ? firstFew(table, found, 20, (column) => columnRows(column, fields)) :
                       el('p.faint', 'No column matches.'));
  };
  const heading = ([title, classes, value]) => {
    const cell = el(`th${classes.replace('.small', '')}`, el('button', title));
    cell.onclick = () => {
      const isText = typeof value(columns[0]) === 'string';
      const rises = cell.ariaSort ? cell.ariaSort === 'descending' : isText;
      const compare = (a, b) => isText ? a.localeCompare(b, undefined, {numeric: true}) : a - b;
      columns.sort((a, b) => (rises ? 1 : -1) * compare(value(a), value(b)));
      for (const each of cell.parentNode.cells)
        each.ariaSort = each !== cell ? null : rises ? 'ascending' : 'descending';
      show();
    };
    return cell;
  };
  head.append(el('tr', [['Column', '', (column) => column.name], ...fields].map(heading)));
  search.oninput = show;
  show();
  const past = data.target?.past_importance;
  const guide = 'Choose a row to see its values and the evidence, or a heading to sort by it.' +
      (past > 0 ? ` Earlier values of ${data.target.name} itself have ${percent(past)} of the importance.` : '');
  const note = limit(columns.length, data.column_count, 'columns; the JSON has them all', charts.sample_rows);
  return Object.assign(section('Columns', guide, search, el('div.scroll', table), footer, note), {id: 'columns'});
}
