import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import { decompressFrameSync } from 'lz4-napi';

// The package ships no types.
const snappy: { uncompress(compressed: Buffer, maxLength: number): Buffer } = require('snappyjs');

/** A batch of 1 MiB can expand to gigabytes, so every codec stops here. */
export const MAX_INFLATED_BYTES = 64 * 1024 * 1024;

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
const ZSTD_MAGIC = 0xfd2fb528;

/** `codec` is the number in a batch's attributes. */
export function decompress(codec: number, compressed: Buffer): Buffer {
  switch (codec) {
    case 1:
      return gunzipSync(compressed, { maxOutputLength: MAX_INFLATED_BYTES });
    case 2:
      return unsnappy(compressed);
    case 3:
      return unlz4(compressed);
    case 4:
      return unzstd(compressed);
    default:
      throw new Error(`compression codec ${codec} is unknown`);
  }
}

function checkSize(bytes: number): void {
  if (bytes > MAX_INFLATED_BYTES) throw new Error(`it decompresses to more than ${MAX_INFLATED_BYTES} bytes`);
}

/** librdkafka writes one raw block, and Java writes many in xerial's framing. */
function unsnappy(compressed: Buffer): Buffer {
  if (!compressed.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) {
    return snappy.uncompress(compressed, MAX_INFLATED_BYTES);
  }
  const blocks: Buffer[] = [];
  let total = 0;
  for (let at = XERIAL_HEADER_BYTES; at < compressed.length; ) {
    const end = at + 4 + compressed.readUInt32BE(at);
    const block = snappy.uncompress(compressed.subarray(at + 4, end), MAX_INFLATED_BYTES - total);
    blocks.push(block);
    total += block.length;
    at = end;
  }
  return Buffer.concat(blocks, total);
}

/** The library has no limit, so the frame's block headers are added up first. A byte grows to 255 at the most. */
function unlz4(frame: Buffer): Buffer {
  const flags = frame.readUInt8(4);
  const blockLimit = 2 ** (8 + 2 * ((frame.readUInt8(5) >> 4) & 7));
  let at = 7 + (flags & 0x08 ? 8 : 0) + (flags & 0x01 ? 4 : 0);
  let most = 0;
  for (let header = frame.readUInt32LE(at); header !== 0; header = frame.readUInt32LE(at)) {
    const size = header & 0x7fff_ffff;
    most += Math.min(blockLimit, size * 255);
    at += 4 + size + (flags & 0x10 ? 4 : 0);
  }
  checkSize(most);
  return decompressFrameSync(frame.subarray(0, at + 4 + (flags & 0x04 ? 4 : 0)));
}

function unzstd(compressed: Buffer): Buffer {
  checkZstdWindows(compressed);
  const blocks: Uint8Array[] = [];
  let total = 0;
  new Decompress((block) => {
    total += block.length;
    checkSize(total);
    blocks.push(block);
  }).push(compressed, true);
  return Buffer.concat(blocks, total);
}

/** The library allocates whatever window a frame asks for and moves it after each block, so both are bounded first. */
function checkZstdWindows(bytes: Buffer): void {
  let moved = 0;
  for (let at = 0; at < bytes.length; ) {
    if (bytes.readUInt32LE(at) !== ZSTD_MAGIC) throw new Error('it is not a zstd frame');
    const flags = bytes.readUInt8(at + 4);
    const singleSegment = (flags >> 5) & 1;
    const sizeAt = at + 6 - singleSegment + ((1 << (flags & 3)) >> 1);
    const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : singleSegment;
    const contentSize = sizeBytes === 0 ? 0 : bytes.readUIntLE(sizeAt, Math.min(sizeBytes, 6));
    const window = singleSegment ? contentSize : 2 ** (10 + (bytes.readUInt8(at + 5) >> 3));
    checkSize(contentSize);
    // The highest compression level asks for a window of 128 MiB, however little it has to compress.
    checkSize(window / 2);
    at = sizeAt + sizeBytes;
    for (let last = 0; !last; ) {
      const header = bytes.readUIntLE(at, 3);
      last = header & 1;
      at += 3 + ((header & 6) === 2 ? 1 : header >> 3);
      moved += window;
    }
    if (moved > 128 * MAX_INFLATED_BYTES) throw new Error('its zstd window is too large for so many blocks');
    if (flags & 4) at += 4;
  }
}
