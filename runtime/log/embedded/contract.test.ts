import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeLogContract } from '../../../test/support/log-contract';
import { systemClock } from '../../time/clock';
import { openEmbeddedLog } from '.';

describeLogContract('The log in memory', () => ({
  log: openEmbeddedLog({ file: null, prefix: '', clock: systemClock }),
}));

describeLogContract('The log in a file', () => {
  const directory = mkdtempSync(join(tmpdir(), 'stockline-'));
  return {
    log: openEmbeddedLog({ file: join(directory, 'log.sqlite'), prefix: 'shop.', clock: systemClock }),
    cleanUp: async () => rmSync(directory, { recursive: true }),
  };
});
