const TYPES = ['RESTOCK', 'RETURN', 'ADJUST', 'RESERVE', 'RELEASE', 'FULFILL', 'NOTE'];
const CAUSES = ['count', 'increment', 'order', 'auction', 'repair', 'catalog', 'delivery'];

/** A second reader of `ledger.changes`, so that a fault in the product's own cannot hide from the auditor. */
export function* entriesIn(pack: Buffer) {
  let at = 0;
  const byte = () => pack.readUInt8(at++);
  const number = () => {
    let zigzag = 0;
    for (let scale = 1, next = 128; next >= 128; scale *= 128) {
      next = byte();
      zigzag += (next % 128) * scale;
    }
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  };
  const units = () => {
    if (pack[at] !== 0x80 || pack[at + 1] !== 0) return number();
    at += 10;
    return pack.readDoubleLE(at - 8) / 1000;
  };
  const text = () => {
    const length = number();
    at += length;
    return pack.toString('utf8', at - length, at);
  };
  const time = () => {
    at += 7;
    return pack.readUIntLE(at - 7, 6);
  };
  const optionalText = () => (byte() === 0 ? null : text());

  const header = { format: byte(), source: text(), settingsVersion: number() };
  if (header.format > 2) throw new Error(`the auditor cannot read packs of format ${header.format}`);
  while (at < pack.length) {
    yield {
      sequenceStep: number(),
      loggedAtStep: number(),
      sku: text(),
      warehouse: text(),
      channel: optionalText(),
      type: TYPES[byte()],
      quantity: units(),
      cause: CAUSES[byte()],
      reference: optionalText(),
      reason: optionalText(),
      occurredAt: time(),
      bookedAt: time(),
    };
  }
}
