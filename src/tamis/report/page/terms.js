// The words that go with the target, in each column of free text.

function termsSection() {
  const texts = data.columns.filter((column) => column.terms).slice(0, 6);
  if (!texts.length) return null;
  const {name, classes} = data.target;
  const title = `correlation with ${
      classes.length > 2 ? 'the class' :
          classes.length ? `${name} = ${classes[1]}` :
                           name}`;
  const panels = texts.map((column) => {
    const terms = column.terms.toSorted((a, b) => b.r - a.r);
    const colour = terms.map(({r}) => r > 0 ? BLUE : ORANGE);
    return panel(
        column.name, bars('Significant terms', terms.map(({term}) => term), terms.map(({r}) => r), {title, colour}));
  });
  return section(
      'Significant terms',
      'Rows that have a blue term lean towards the target, and those with an orange one away from it.',
      el('div.grid', panels));
}
