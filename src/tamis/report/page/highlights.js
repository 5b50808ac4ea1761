// What a reader wants first: what to worry about, what was made and what was dropped. Each item opens its evidence.

const WORRIES = ['leak', 'warning', 'codes', 'strays', 'extremes'];
const FEW_EVENTS = 100;

// `evidence` is called when the item is first opened.
function openable(summary, evidence) {
  const details = el('details', el('summary', summary));
  details.addEventListener('toggle', () => details.append(el('div.evidence', evidence())), {once: true});
  return el('li', details);
}

// Names that lead to their rows in the table of columns.
function columnLinks(names, few = 8) {
  const links = names.slice(0, few).map((name) => {
    const isListed = data.columns.some((column) => column.name === name);
    const link = el(isListed ? 'button.link' : 'span', breakable(withoutMiddle(name, 60)));
    if (isListed) link.onclick = () => showColumn(name);
    return link;
  });
  return [
    links.map((link, i) => [i > 0 && ', ', link]), names.length > few && ` and ${whole(names.length - few)} more`
  ];
}

function mostlyMissing() {
  const rows = data.rows_read ?? data.rows;
  const words = Map.groupBy(data.findings.filter((finding) => finding.topic === 'unknown'), (finding) => finding.word);
  const blank = data.columns.filter((column) => column.kept !== false && 2 * column.gaps > rows && column.gaps < rows);
  return [
    ...[...words].map(
        ([word, own]) =>
            el('li', 'Most cells are ', el('code', word), ' in ', columnLinks(own.map((finding) => finding.column)),
               '. It counts as a level, not as a gap.')),
    ...(blank.length ? [el('li', 'Most cells are gaps in ', columnLinks(blank.map((column) => column.name)), '.')] :
                       []),
  ];
}

function rareClass() {
  const counts = data.target?.class_rows ?? [];
  const fewest = Math.min(...counts);
  if (fewest >= FEW_EVENTS || 10 * fewest > Math.max(...counts)) return [];
  const name = data.target.classes[counts.indexOf(fewest)];
  return [el(
      'li', 'The class ', el('b', name),
      ` has only ${counted(fewest, 'row')}, so what is found about it is uncertain.`)];
}

function worriesPanel() {
  const worries = WORRIES.flatMap((topic) => data.findings.filter((finding) => finding.topic === topic));
  if (charts.failure) worries.push({text: `some charts could not be drawn: ${charts.failure}`});
  const items = [...worries.map((finding) => findingItem(finding)), ...rareClass(), ...mostlyMissing()];
  const list = el('ul.notes.alerts');
  const more = firstFew(list, items, 5, (item) => item);
  return el(
      'div.worries', el('h3', 'To check'),
      items.length ? [list, more] :
                     el('p.faint', 'Nothing looks wrong: no leak, unreadable cell or code for a gap was found.'));
}

function madePanel() {
  const made = rankedMade();
  const evidence = (own) =>
      [own.gain > 0 && el('p', `It explained ${percent(own.gain)} of the target beyond the columns before it.`),
       own.importance > 0 && el('p', `It has ${percent(own.importance)} of the importance.`),
       el('ul.notes', findingsOf(own.name).map((finding) => findingItem(finding, false))),
       own.formula && own.formula !== own.description && el('p', el('code', own.formula)),
  ];
  const items = made.slice(0, 5).map(
      (own) => openable(
          [el('b', breakable(own.name)), el('div.faint.small', breakable(own.description))], () => evidence(own)));
  return panel(
      `Made: ${counted(made.length, 'column')}`,
      made.length ? el('ul.notes', items) : el('p.faint', 'None, apart from encodings and indicators.'),
      made.length > items.length &&
          Object.assign(
              el('button.more', 'See them all'), {onclick: () => document.getElementById('made').scrollIntoView()}));
}

function droppedPanel() {
  const groups = Map.groupBy(data.columns.filter((column) => !column.kept), (column) => column.cause);
  const count = data.column_count - data.kept_count;
  const unlisted = count - [...groups.values()].flat().length;
  const list = el('ul.notes');
  const more = firstFew(
      list, [...groups], 5,
      ([cause, own]) =>
          el('li', columnLinks(own.map((column) => column.name)),
             el('div.faint.small', sentence(own.length > 1 ? cause : own[0].reason))));
  return panel(
      `Dropped: ${counted(count, 'column')}`,
      count ? [list, more, unlisted > 0 && el('p.limit', `${whole(unlisted)} more are listed in the JSON.`)] :
              el('p.faint', 'Every column was kept.'));
}
