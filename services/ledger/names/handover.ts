import assert from 'node:assert';
import type { Context } from '../../../domain/service';
import { ByteReader, ByteWriter } from '../../../runtime/codec/bytes';
import { codec } from '../../../runtime/codec/codec';
import { type Infer, identifier, integer, list, optional, record, text } from '../../../runtime/codec/shape';
import { rowKey } from '../../../runtime/table';
import { ledgerLive } from '../../../schemas/messages/ledger';
import type { NameMessage } from '../../../schemas/messages/ledger-names';
import { pickLogTable } from '../feeds/pick-log';
import { doubtedTable, parkedTable, tentativeTable } from '../reservations/queue';
import { holdTable, reservationTable } from '../reservations/reservation';
import { skuTable } from '../stock/sku';
import { pastShape } from './past';
import { pieceTable } from './tables';

const stockShape = record('HandedStock', {
  row: skuTable.shape,
  /** One for each of the row's positions. */
  pasts: list(pastShape),
  picks: optional(pickLogTable.shape),
  /** The snapshots that the row's positions know by number. */
  snapshots: list(record('NumberedSnapshot', { number: integer, snapshotId: identifier })),
  parked: list(parkedTable.shape),
  doubted: list(doubtedTable.shape),
  tentative: list(tentativeTable.shape),
  holds: list(record('HandedHold', { holdId: text, held: holdTable.shape })),
});
export type HandedStock = Infer<typeof stockShape>;

/** The rows that a name gives to another SKU. Their position indexes are the name's own, and refer to `places`. */
const handoverShape = record('Handover', {
  merge: integer,
  places: list(record('Place', { warehouse: identifier, channel: optional(identifier) })),
  /** Null where only reservations follow a merge that has been made. */
  stock: optional(stockShape),
  reservations: list(record('HandedReservation', { channel: identifier, orderId: text, row: reservationTable.shape })),
});
export type Handover = Infer<typeof handoverShape>;

const handoverCodec = codec(handoverShape);
/** A busy SKU remembers more than one record can hold. */
const PIECE_BYTES = 16_000;

export function sendHandover(context: Context, name: string, sku: string, handover: Handover): void {
  const level = context.formatLevel;
  const out = new ByteWriter();
  handoverCodec.write(out, handover, level);
  const packed = out.buffer.subarray(0, out.length);
  const pieces = Math.ceil(packed.length / PIECE_BYTES);
  for (let piece = 0; piece < pieces; piece++) {
    const bytes = packed.subarray(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES);
    context.send(ledgerLive, sku, { type: 'handover', sku, name, piece, pieces, level, bytes });
  }
}

/** Returns the whole with its last piece. So it is booked in one step, and no order ever meets a part of it. */
export function receivePiece(context: Context, message: NameMessage<'handover'>): Handover | null {
  const { sku, name, piece, pieces, level, bytes } = message;
  const rows = context.rows(pieceTable);
  if (piece < pieces - 1) {
    rows.put(rowKey(sku, name, String(piece)), bytes);
    return null;
  }
  const earlier = Array.from({ length: piece }, (_, number) => {
    const key = rowKey(sku, name, String(number));
    const stored = rows.get(key) ?? assert.fail(`piece ${number} of what ${name} gives to ${sku} is missing`);
    rows.delete(key);
    return stored;
  });
  return handoverCodec.read(new ByteReader(Buffer.concat([...earlier, bytes])), level);
}
