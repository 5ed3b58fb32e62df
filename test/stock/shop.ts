import { readTopic } from '../../client/topics/read-topic';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, BASE_SETTINGS, streamFaults, summarise } from '../support/scenario';

/** A sandbox with the scenarios' settings and clock, and short ways to look at it. */
export async function openShop(settings = {}, partitions = 2) {
  const sandbox = await Sandbox.start({
    settings: { ...BASE_SETTINGS, ...settings },
    now: Date.parse(at('23:00')),
    partitions,
  });
  return Object.assign(sandbox, {
    configure: (changed) => sandbox.apply({ ...BASE_SETTINGS, ...changed }),
    /** Calls a function of client/, and lets its effects settle. */
    async call(action, ...args) {
      const result = await sandbox.run(action(sandbox.connection, ...args));
      await sandbox.settle();
      return result;
    },
    /** Also checks that versions and deltas follow one another. */
    async report() {
      const report = await sandbox.run(reportOf(sandbox.connection));
      expect(streamFaults(report)).toEqual([]);
      return summarise(report);
    },
    values: (topic) => sandbox.run(valuesOf(sandbox.connection, topic)),
  });
}

async function valuesOf(connection, topic) {
  const values = [];
  for await (const entries of readTopic(connection, topic)) for (const { value } of entries) values.push(value);
  return values;
}

/** Gives each test of a file a way to open shops, and closes them after it. */
export function shops(): typeof openShop {
  const opened = [];
  afterEach(() => Promise.all(opened.splice(0).map((shop) => shop.close())));
  return async (...args) => {
    opened.push(await openShop(...args));
    return opened.at(-1);
  };
}
