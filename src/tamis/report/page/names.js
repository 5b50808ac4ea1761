// Long names, cut or broken so that they can still be told apart.

// A Chinese character is as wide as two letters.
const widthOf = (letters) => letters.reduce((sum, letter) => sum + (letter.codePointAt(0) >= 0x1100 ? 2 : 1), 0);

function startOf(letters, width) {
  let used = 0;
  return letters.filter((letter) => (used += widthOf([letter])) <= width);
}

function withoutMiddle(text, width) {
  const letters = [...text];
  if (widthOf(letters) <= width) return text;
  const end = startOf(letters.toReversed(), width / 3).reverse();
  return [...startOf(letters, width - widthOf(end) - 1), '…', ...end].join('');
}

// Names that would look alike show the part where they differ in place of their end.
function abbreviated(names, width) {
  const shown = names.map((name) => withoutMiddle(name, width));
  return names.map((name, i) => {
    const alike = names.filter((other, j) => shown[j] === shown[i] && other !== name).map((other) => [...other]);
    if (!alike.length) return shown[i];
    const letters = [...name];
    const first = Math.max(...alike.map((other) => letters.findIndex((letter, k) => letter !== other[k])), 3);
    const [start, own] = [startOf(letters, width / 3), startOf(letters.slice(first - 3), width / 2)];
    return [...start, '…', ...own, first - 3 + own.length < letters.length ? '…' : ''].join('');
  });
}

// Lets a line end between a name's words.
const breakable = (name) => name.split(/(?<=_)|(?<=[a-z]\.)(?=[a-z])|(?<=[a-z0-9])(?=[A-Z])/)
                                .flatMap((part, i) => i ? [el('wbr'), part] : [part]);
