import fc from 'fast-check';
import { Partitioners } from 'kafkajs';
import { partitionFor } from './partitioner';

test("keys land where Java's murmur2 test vectors say", () => {
  const hashes = { '21': -973932308, foobar: -790332482, 'a-little-bit-long-string': -985981536, abc: 479470107 };
  for (const [key, hash] of Object.entries(hashes)) expect(partitionFor(key, 2 ** 31)).toBe(hash & 0x7fffffff);
});

test("any key lands where kafkajs's Java-compatible partitioner puts it", () => {
  const partitionMetadata = Array.from({ length: 48 }, (_, partitionId) => ({ partitionId, leader: 1 }));
  const reference = Partitioners.DefaultPartitioner();
  fc.assert(
    fc.property(fc.oneof(fc.string({ minLength: 1 }), fc.string({ unit: 'binary', minLength: 1 })), (key) => {
      expect(partitionFor(key, 48)).toBe(reference({ topic: 't', partitionMetadata, message: { key } }));
    }),
    { seed: 1, numRuns: 300 },
  );
});
