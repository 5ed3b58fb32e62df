import pino from 'pino';
import { textRecords } from '../../../test/support/log-contract';
import { Cluster } from './cluster';
import { readBounds } from './offsets';
import { METADATA } from './requests';
import { Sender } from './sender';

const [former, current] = [1, 2].map((port) => ({ host: '127.0.0.1', port }));
const journal = { topic: 'journal', partition: 0 };
const PRODUCE = 0;

/**
 * Two mock brokers, and no sockets. The first has been cut off, and believes that it still leads the journal, which
 * ends at 5 there. The second leads it in a later epoch, up to 9. The second also leads the topic `owners`.
 */
function splitCluster() {
  const cluster = new Cluster({ brokers: [former], prefix: '', logger: pino({ enabled: false }) });
  const knowsOfElection = { [former.port]: false, [current.port]: true };
  const metadata = (port) => ({
    brokers: new Map([former, current].map((address) => [address.port, address])),
    topics: [
      {
        name: 'journal',
        id: 'j',
        leaders: [knowsOfElection[port] ? { broker: 2, epoch: 4 } : { broker: 1, epoch: 3 }],
      },
      { name: 'owners', id: 'o', leaders: [{ broker: 2, epoch: 0 }] },
    ],
  });
  const answer = (port, { api }) => {
    if (api === METADATA) return metadata(port);
    if (api.apiKey === PRODUCE) return new Map([['owners/0', { error: 0, offset: 0 }]]);
    return new Map([['journal/0', port === former.port ? 5 : 9]]);
  };
  cluster.connections.use = ({ port }, _purpose, work) => work({ send: async (request) => answer(port, request) });
  const end = async () => (await readBounds(cluster, [journal]))[0].end;
  return { cluster, knowsOfElection, end };
}

test('after a write, such as a claim, the end is never that of a former leader', async () => {
  const { cluster, end } = splitCluster();
  await cluster.refresh(['journal']);
  await new Sender(cluster, null).send([{ topic: 'owners', partition: 0, records: textRecords('claim') }]);
  expect(await end()).toBe(9);
});

test('a leader that is known to have been replaced is not believed again', async () => {
  const { knowsOfElection, end } = splitCluster();
  knowsOfElection[former.port] = true;
  expect(await end()).toBe(9);
  knowsOfElection[former.port] = false;
  expect(await end()).toBe(9);
});
