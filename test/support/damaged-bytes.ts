import fc from 'fast-check';

/** Copies of the bytes with a few of them changed, and sometimes cut short. */
export function damaged(sound: Buffer): fc.Arbitrary<Buffer> {
  const change = fc.tuple(fc.nat(sound.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)));
  const length = fc.oneof(fc.constant(sound.length), fc.nat(sound.length));
  return fc.tuple(fc.array(change, { maxLength: 4 }), length).map(([changes, kept]) => {
    const bytes = Buffer.from(sound);
    for (const [at, value] of changes) bytes[at] = value;
    return bytes.subarray(0, kept);
  });
}
