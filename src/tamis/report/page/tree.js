// A shallow tree. Its sample may favour rare classes, so each class is scaled back to its rows in the table.

// For each node: its rows, what it says, its colour, and how strong that is from 0 to 1.
function describeMeans(nodes) {
  const means = nodes.map((node) => node.prediction);
  const [low, high] = [Math.min(...means), Math.max(...means)];
  return nodes.map(({rows, prediction}) => ({
                     share: rows / nodes[0].rows,
                     says: el('b', measure(prediction)),
                     colour: BLUE,
                     strength: (prediction - low) / (high - low || 1)
                   }));
}

function describeClasses(nodes, classes) {
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const totals = charts.models.class_rows;
  const counts = nodes.map((node) => node.counts.map((count, k) => count && count * totals[k] / nodes[0].counts[k]));
  const event = totals[1] <= totals[0] ? 1 : 0;
  const highest = Math.max(...counts.map((own) => own[event] / sum(own)));
  return counts.map((own) => {
    const shown = classes.length === 2 ? event : own.indexOf(Math.max(...own));
    const rate = own[shown] / sum(own);
    return {
      share: sum(own) / sum(counts[0]),
      says: [el('b', percent(rate)), ` are ${classes[shown]}`],
      colour: classes.length === 2 ? ORANGE : PALETTE[shown % PALETTE.length],
      strength: classes.length === 2 ? rate / highest : (rate - 1 / classes.length) / (1 - 1 / classes.length),
    };
  });
}

function treeSection() {
  if (!charts.tree) return null;
  const {nodes, classes} = charts.tree;
  const described = classes.length ? describeClasses(nodes, classes) : describeMeans(nodes);
  const branch = (node) => {
    const {share, says, colour, strength} = described[nodes.indexOf(node)];
    const rule = node.depth ? breakable(node.rule.replace(/ ([≤>=]) (?=\S+$)/, ' $1\u00a0')) : 'All rows';
    const box =
        el('div.node', el('div', rule), says,
           node.depth > 0 && [' ', el('span.tight.faint', `· ${percent(share)} of rows`)]);
    styled(box, {background: `color-mix(in srgb, ${colour} ${6 + 42 * strength}%, transparent)`});
    const children = nodes.filter((each) => nodes[each.parent] === node);
    return el('div.branch', box, children.length > 0 && el('div.branches', children.map(branch)));
  };
  const name = data.target.name;
  const gives =
      classes.length === 2 ? `the rate of the rarer ${name}` : `the ${classes.length ? 'commonest' : 'mean'} ${name}`;
  return section(
      classes.length ? 'Decision tree' : 'Regression tree',
      `Follow the conditions from the first box. Each box gives ${gives} among the rows that reach it.`,
      el('div.scroll', el('div.tree', branch(nodes[0]))), modelLimit(),
      enrichment() && el('p.limit', 'Rates and shares are scaled back to the whole table.'));
}
