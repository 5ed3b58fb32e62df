import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { avroSchema } from '../../runtime/wire';
import { INBOUND, outboundTopics } from '../topics';

/** The text of each `.avsc` file, by its name. One file serves the availability topics of all channels. */
export function avroFiles(): Map<string, string> {
  return new Map(
    [...INBOUND, ...outboundTopics(['*'])].map(({ name, shape, doc }) => [
      `${name.replace('.*', '')}.avsc`,
      `${JSON.stringify(avroSchema(shape, doc), null, 2)}\n`,
    ]),
  );
}

if (require.main === module) for (const [name, text] of avroFiles()) writeFileSync(join('schemas', name), text);
