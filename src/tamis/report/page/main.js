// Puts the sections in the order of the reader's questions.

const main = document.querySelector('main');
const isComparison = 'inputs' in data;
const title = isComparison ? `${data.inputs[1]} against ${data.inputs[0]}` : data.input;
const questions = isComparison ? [['What moved', [movedSection, separabilitySection, overlaysSection]]] : [
  [
    'rows_read' in data ? 'What was done' : 'The table',
    [
      summarySection, scoreSection, timelineSection, columnsSection, madeSection, binsSection, outliersSection,
      gapsSection
    ]
  ],
  [
    'What matters',
    [
      termsSection, correlationSection, informationSection, treeSection, importanceSection, shapSection, lassoSection,
      growthSection, agreementSection
    ]
  ],
];

document.title = `${title} · Tamis`;
const classes = data.target?.classes ?? [];
main.replaceChildren(
    el('header',
       el('p.faint.small',
          `${
              isComparison            ? 'Compared' :
                  'rows_read' in data ? 'Prepared' :
                                        'Profiled'} by Tamis`),
       el('h1', title),
       data.target &&
           el('p.faint', 'To predict ', el('b', data.target.name),
              classes.length ? `, one of ${classes.length} classes` : ', a number')));

for (const [question, makers] of questions) {
  const sections = makers.map((make) => make()).filter((each) => each);
  main.append(...sections);
  // A link to a fragment would leave the page inside a notebook's frame.
  const links = sections.map(
      (each) => Object.assign(el('button', each.firstChild.textContent), {onclick: () => each.scrollIntoView()}));
  if (links.length) document.querySelector('nav').append(el('b', question), ...links);
}

// Paper gets the screen's layout, scaled to fit, since the charts are drawn for that width.
addEventListener('beforeprint', () => {
  drawWaiting(Infinity);
  main.style.setProperty('--screen-width', `${main.clientWidth}px`);
  main.style.setProperty('--print-zoom', Math.min(1, 690 / main.clientWidth));
});
