import { advantage, amount, type Figure } from './figures';

const WIDTH = 860;
const LABELS_END = 262;
const BARS_START = 274;
const BARS_WIDTH = 330;
const TOP = 92;
const ROW = 30;
/** A longer bar is broken off, so that one large ratio does not flatten the others. */
const MOST_SHOWN = 5;

/** The card has its own background, because a page's theme need not be the one that the browser reports. */
const STYLE = `
  svg { --paper: #fff; --edge: #d1d9e0; --ink: #1f2328; --faint: #59636e; --ahead: #1a7f64; --behind: #bc6a00 }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --edge: #3d444d; --ink: #f0f6fc; --faint: #9198a1; --ahead: #3fb99a; --behind: #e3a03c }
  }
  text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: var(--ink) }
  .card { fill: var(--paper); stroke: var(--edge) }
  .title { font-size: 17px; font-weight: 600 }
  .ratio { font-weight: 600; stroke: var(--paper); stroke-width: 4; paint-order: stroke }
  .faint { font-size: 12px; fill: var(--faint) }
  .end { text-anchor: end }
  .middle { text-anchor: middle }
  .ahead { fill: var(--ahead) }
  .behind { fill: var(--behind) }
  .level { stroke: var(--ink); stroke-dasharray: 3 3 }
  .break { stroke: var(--paper); stroke-width: 3 }
`;

const text = (x: number, y: number, style: string, words: string) =>
  `<text x="${Math.round(x)}" y="${y}" class="${style}">${words}</text>`;

/** One bar for each figure, as long as Stockline's advantage over the peer. */
export function chartOf(figures: Figure[], machine: string): string {
  const longest = Math.min(MOST_SHOWN, Math.max(2, ...figures.map(advantage)));
  const xOf = (ratio: number) => BARS_START + Math.round((BARS_WIDTH * Math.min(ratio, longest)) / longest);
  const [oursEnd, peerEnd] = [WIDTH - 124, WIDTH - 24];
  const bottom = TOP + figures.length * ROW;
  const height = bottom + 38;
  const topOf = (index: number) => TOP + index * ROW;

  const bars = figures.flatMap((figure, index) => {
    const [ratio, y] = [advantage(figure), topOf(index) + 6];
    const end = xOf(ratio);
    const style = ratio >= 1 ? 'ahead' : 'behind';
    const bar = `<rect x="${BARS_START}" y="${y}" width="${end - BARS_START}" height="18" rx="3" class="${style}"/>`;
    return ratio > longest ? [bar, `<path d="M${end - 26} ${y + 20}l8 -22m-1 22l8 -22" class="break"/>`] : bar;
  });
  const words = figures.flatMap((figure, index) => {
    const [ratio, y] = [advantage(figure), topOf(index) + 20];
    return [
      text(LABELS_END, y, 'end', figure.label),
      text(xOf(Math.max(1, ratio)) + 7, y, 'ratio', `${ratio.toFixed(ratio < 1 ? 2 : 1)}×`),
      text(oursEnd, y, 'end', amount(figure.value, figure.unit)),
      text(peerEnd, y, 'end faint', amount(figure.peer, figure.unit)),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    "<title>Stockline's advantage over Kafka Streams</title>",
    `<style>${STYLE}</style>`,
    `<rect x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="8" class="card"/>`,
    text(24, 34, 'title', 'Stockline against Kafka Streams'),
    text(24, 54, 'faint', 'The same job, input and broker, exactly once. A longer bar is better for Stockline.'),
    text(xOf(1), TOP - 10, 'middle faint', 'level'),
    text(oursEnd, TOP - 10, 'end faint', 'Stockline'),
    text(peerEnd, TOP - 10, 'end faint', 'Kafka Streams'),
    ...bars,
    `<path d="M${xOf(1)} ${TOP - 4}V${bottom + 2}" class="level"/>`,
    ...words,
    text(24, bottom + 24, 'faint', machine),
    '</svg>\n',
  ].join('\n');
}
