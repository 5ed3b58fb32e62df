import { attachConnector } from '../../connectors/kit/connector';
import { publishSettings } from '../../runtime/settings/published-settings';
import { Sandbox } from '../../sandbox/sandbox';
import { startHost } from '../../services/hosting';
import { injectBrokerFaults } from '../support/broker-faults';
import { at, BASE_SETTINGS, count, order } from '../support/scenario';

let sandbox: Sandbox;
let refunds: string[];

/** Runs the kit as a service of the sandbox, with a marketplace that only takes note. */
async function startConnector() {
  const onOutcome = async ({ orderId, quantity }) => void refunds.push(`${orderId} x${quantity}`);
  const start = (env) =>
    attachConnector(env, { channel: 'web', push: async () => {}, onOutcome, onlyRejections: true });
  const options = { connection: sandbox.connection, dataDir: null, variables: {}, address: 'connector' };
  const onFailure = (error) => expect(error).toBeUndefined();
  await sandbox.stopServices('connector');
  const host = await sandbox.run(startHost({ ...options, services: [{ name: 'connector', start }], onFailure }));
  sandbox.hosts.set('connector', host);
  await sandbox.settle();
}

const placed = (orderId) => order('placed', orderId, '03:00', [['GONE', 3]]);

beforeEach(async () => {
  refunds = [];
  sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')) });
  await sandbox.send(count('GONE', 0, '01:00'));
});
afterEach(() => sandbox.close());

test('a connector that starts later refunds only what has been neither shipped nor cancelled since', async () => {
  await sandbox.send(...['stands', 'shipped', 'partly', 'cancelled'].map(placed));
  await sandbox.send(
    order('shipped', 'shipped', '04:00'),
    order('shipped', 'partly', '04:00', [['GONE', 1]]),
    order('cancelled', 'cancelled', '04:00'),
  );
  await startConnector();
  expect(refunds.sort()).toEqual(['partly x2', 'stands x3']);
});

test('it waits for a shipment that the orders service has yet to read', async () => {
  await sandbox.send(placed('stands'), placed('shipped'));
  await sandbox.stopServices('orders');
  await sandbox.send(order('shipped', 'shipped', '04:00'));
  await startConnector();
  expect([refunds, sandbox.hosts.get('connector').notReadyReasons]).toEqual([[], ['connector: catching up']]);
  await sandbox.startServices('orders');
  expect(refunds).toEqual(['stands x3']);
});

test('rejections from before the upgrade, which have no standing record, are withdrawn too', async () => {
  await sandbox.close();
  sandbox = new Sandbox({ now: Date.parse(at('23:00')), partitions: 1 });
  const faults = injectBrokerFaults(sandbox.connection.log);
  const setLevel = (level) => sandbox.run(publishSettings(sandbox.connection, 1, BASE_SETTINGS, level));
  await sandbox.apply(BASE_SETTINGS);
  await setLevel(1);
  await sandbox.startAll();
  await sandbox.send(count('GONE', 0, '01:00'));
  const shipped = Array.from({ length: 501 }, (_, index) => `shipped-${index}`);
  await sandbox.send(placed('stands'), ...shipped.map(placed));
  await sandbox.send(...shipped.map((orderId) => order('shipped', orderId, '04:00', [['GONE', 3]])));
  await faults.recreateTopic('orders.rejections');
  await setLevel(2);
  await sandbox.setTime(Date.parse(at('23:01')));
  await startConnector();
  expect(refunds).toEqual(['stands x3']);
});
