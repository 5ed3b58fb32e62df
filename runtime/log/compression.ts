import { compressFrameSync } from 'lz4-napi';
import type { BatchBody } from './records';

/** The number in a batch's attributes. */
const LZ4 = 3;
/** A smaller batch comes from a trickle, where the cost is in requests and not in bytes. */
const LEAST_BYTES = 4096;

/** Compresses with lz4, which every release of Stockline reads, unless the body is small or would not shrink. */
export function compressed(body: BatchBody): BatchBody {
  if (body.bytes.length < LEAST_BYTES) return body;
  const bytes = compressFrameSync(body.bytes);
  return bytes.length < body.bytes.length ? { bytes, count: body.count, codec: LZ4 } : body;
}
