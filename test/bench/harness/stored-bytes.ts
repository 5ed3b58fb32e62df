import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as format from '../../../runtime/log/batch-format';
import { compressed } from '../../../runtime/log/compression';
import { sum } from './figures';
import type { Rig, Side } from './rig';
import { localBroker } from './usage';

/** Journals or changelogs, closed orders and the ledger's entries. Either side can trim its other topics as soon as it has read them. */
const KEPT = /^(.+(?:\.journal|\.closed|-changelog)|ledger\.changes)-(\d+)$/;

/** What a side keeps in the broker, with every batch compressed as Stockline's are, whether it was or not. */
export async function storedMb({ connection, side }: Rig<Side>): Promise<number> {
  const prefix = side.variables.STOCKLINE_PREFIX;
  const folders = localBroker().foldersOf(prefix);
  let bytes = 0;
  for (const folder of folders) {
    const [, topic, partition] = KEPT.exec(folder.slice(folder.lastIndexOf('/') + 1 + prefix.length)) ?? [];
    if (!topic) continue;
    const [{ start }] = await connection.log.bounds([{ topic, partition: Number(partition) }]);
    const segments = readdirSync(folder).filter((name) => name.endsWith('.log'));
    bytes += sum(segments.map((name) => bytesFrom(readFileSync(join(folder, name)), start)));
  }
  return bytes / 2 ** 20;
}

function bytesFrom(segment: Buffer, start: number): number {
  let bytes = 0;
  for (let at = 0, end = 0; at + format.HEADER_BYTES <= segment.length; at = end) {
    end = at + format.LEADER_EPOCH + segment.readUInt32BE(at + format.LENGTH);
    if (format.readInt64(segment, at + format.BASE_OFFSET) < start) continue;
    const body = { bytes: segment.subarray(at + format.HEADER_BYTES, end), count: 0 };
    const isPlain = (segment.readInt16BE(at + format.ATTRIBUTES) & format.CODEC_MASK) === 0;
    bytes += format.HEADER_BYTES + (isPlain ? compressed(body) : body).bytes.length;
  }
  return bytes;
}
