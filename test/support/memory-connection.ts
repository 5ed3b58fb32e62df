import { allRows } from '../../client/queries/pages';
import { type Entry, readTopic } from '../../client/topics/read-topic';
import { openEmbeddedLog } from '../../runtime/log/embedded';
import { VirtualClock } from '../../runtime/time/virtual-clock';
import { openWire } from '../../runtime/wire';

/** An empty log in memory, with no services on it. */
export function memoryConnection() {
  const clock = new VirtualClock(Date.UTC(2026, 2, 1));
  const wire = openWire({ registryUrl: null, output: 'json', prefix: '' });
  return { log: openEmbeddedLog({ file: null, prefix: '', clock }), wire, clock };
}

export function entriesOf(connection: Parameters<typeof readTopic>[0], topic: string): Promise<Entry[]> {
  return allRows(readTopic(connection, topic));
}
