// Charts, drawn by plotly.js once they are on the page.

// After Okabe and Ito: distinct for colour-blind readers, and legible on light and dark.
const PALETTE = ['#2b83c6', '#e69f00', '#009e73', '#cc79a7', '#d55e00', '#56b4e9', '#8c7ae6', '#a89f3c'];
const [BLUE, ORANGE] = PALETTE;
const GREY = '#98a2b0';
const CLEAR = 'rgba(0,0,0,0)';

// plotly.js reads tags and entities in every label, so all text from the data goes through one of these two.
const plain = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const label = (text, width = 22) => plain(withoutMiddle(text, width));

const waiting = [];

function drawWaiting(count) {
  for (const draw of waiting.splice(0, count)) draw();
  if (waiting.length) setTimeout(drawWaiting, 0, 1);
}

function plot(description, height, traces, {xaxis, yaxis, ...layout} = {}) {
  const element = styled(el('div.plot'), {height: `${height}px`});
  Object.assign(element, {role: 'img', ariaLabel: description});
  const axis = {automargin: true, fixedrange: true, zeroline: false, ticklabelstandoff: 4, exponentformat: 'B'};
  const settings = {
    margin: {l: 8, r: 12, t: 6, b: 8},
    paper_bgcolor: CLEAR,
    plot_bgcolor: CLEAR,
    font: {family: getComputedStyle(document.body).fontFamily, size: 12},
    colorway: PALETTE,
    showlegend: false,
    hovermode: 'closest',
    dragmode: false,
    xaxis: {...axis, ...xaxis},
    yaxis: {...axis, ...yaxis},
    ...layout,
  };
  const draw = () =>
      element.isConnected && Plotly.newPlot(element, traces, settings, {displayModeBar: false, responsive: true});
  if (waiting.push(draw) === 1) setTimeout(drawWaiting, 0, 1);
  return element;
}

const titled = (text) => ({title: {text: label(text, 48), standoff: 8, font: {size: 12}}});
const hovering = (texts) => ({hoverinfo: 'text', hovertext: texts.map((text) => label(text, 90))});
const LEGEND = {
  showlegend: true,
  legend: {orientation: 'h', x: 0, y: 1, yanchor: 'bottom'}
};

// Names stand at whole numbers, so that two which are cut alike, or look like numbers, stay apart.
function namedAxis(names, width = document.querySelector('main').clientWidth < 600 ? 20 : 28) {
  return {tickvals: range(names.length), ticktext: abbreviated(names, width).map(plain), showgrid: false};
}

const downward = (names, width) => ({...namedAxis(names, width), range: [names.length - 0.5, -0.5]});

function bars(description, names, values, {title = '', colour = BLUE, spreads, width} = {}) {
  const trace = {
    type: 'bar',
    orientation: 'h',
    y: range(names.length),
    x: values,
    marker: {color: colour},
    error_x: spreads && {array: spreads, color: GREY, thickness: 1.2, width: 2},
    ...hovering(names.map((name, i) => `${name}: ${measure(values[i])}`)),
  };
  return plot(
      description, 22 * Math.max(3, names.length) + 56, [trace],
      {xaxis: {...titled(title), zeroline: true}, yaxis: downward(names, width), bargap: 0.3});
}

function rankingBars(description, ranking, options) {
  const part = (key) => ranking.map((entry) => entry[key]);
  return bars(
      description, part('column'), part('score'),
      {spreads: ranking[0].spread === undefined ? undefined : part('spread'), ...options});
}
