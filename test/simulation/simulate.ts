import { createHash } from 'node:crypto';
import { sendEvents } from '../../client/topics/send';
import { partitionsOf } from '../../runtime/log/partitions';
import { readAll } from '../../runtime/log/read';
import { readLag } from '../../runtime/stages/catch-up';
import { allTopics } from '../../schemas/topics';
import { loadServices } from '../../services/hosting';
import { Auditor } from '../audit/auditor';
import type { Finding } from '../audit/findings';
import { readLive } from '../audit/live';
import { Traffic } from '../audit/traffic';
import { Faults } from './faults';
import { World, type WorldOptions } from './world';

const SERVICES = ['ledger', 'orders', 'auctions', 'snapshots', 'increments', 'skus', 'changelog'];
const READ_TOPICS = allTopics([]).filter(({ reader }) => SERVICES.includes(reader));
const ROUNDS = 10;
/** Virtual time within which a healthy deployment must have caught up. */
const TIMEOUT_MS = 120_000;
/** Longer than a service sleeps when it is idle, so every timer that is due has been noticed. */
const QUIET_MS = 1100;

export type Verdict = {
  findings: Finding[];
  events: number;
  faults: Record<string, number>;
  /** Of every record that the auditor read, so two runs with the same digest did the same. */
  digest: string;
};

/** Runs one seed: traffic under faults, then calm, then the audit. */
export async function simulate(seed: number, options: WorldOptions = {}): Promise<Verdict> {
  const world = new World(seed, options);
  const faults = new Faults(world);
  const auditor = new Auditor();
  const verdict = { findings: world.findings, events: 0, faults: faults.tally, digest: '' };
  const onRejection = (error) => world.report('crash', `unhandled rejection: ${error?.stack}`);
  process.on('unhandledRejection', onRejection);
  try {
    await deploy(world);
    verdict.events = await storm(world, faults, auditor);
    faults.disarm();
    if (await drain(world, faults)) verdict.digest = await audit(world, auditor);
    if (world.findings.length === 0) await stopCleanly(world);
  } catch (error) {
    world.report('crash', error.stack);
  }
  await within(world, Promise.all(world.replicas.map((replica) => replica.kill())));
  await within(world, world.close());
  process.off('unhandledRejection', onRejection);
  return verdict;
}

/** The ledger has two replicas. The other services are dealt to a few processes, some of which have a twin. */
async function deploy(world: World): Promise<void> {
  const { random } = world;
  await world.apply(world.settings);
  const [ledger, ...others] = await loadServices(SERVICES);
  const hands = Array.from({ length: random.between(2, 5) }, () => []);
  for (const service of others) random.pick(hands).push(service);
  for (const services of [[ledger], [ledger], ...hands.filter((hand) => hand.length > 0)]) {
    world.add(services);
    if (random.chance(0.25)) world.add(services);
  }
}

async function storm(world: World, faults: Faults, auditor: Auditor): Promise<number> {
  const { random, clock } = world;
  const traffic = new Traffic(random, random.pick([6, 12]), world.settings);
  let sent = 0;
  // Most seeds let the processes start first, so that the faults find them at work.
  if (random.chance(0.8)) await clock.advance(300);
  for (let round = 0; round < ROUNDS && world.findings.length === 0; round++) {
    for (let strikes = random.between(0, 3); strikes > 0; strikes--) faults.strike();
    const events = traffic.next(random.between(1, 14), clock.now());
    await sendEvents(world.connection, events);
    for (const event of events) auditor.expected.add(event);
    sent += events.length;
    // A scrape or a query may come at any moment, and must disturb nothing.
    if (random.chance(0.1)) void random.pick(world.running)?.host?.measure();
    await clock.advance(random.between(5, 350));
  }
  return sent;
}

async function drain(world: World, faults: Faults): Promise<boolean> {
  const { clock, connection } = world;
  const deadline = clock.elapsed() + TIMEOUT_MS;
  for (let quietSince = clock.elapsed(); world.findings.length === 0; await clock.advance(QUIET_MS / 2)) {
    const lags = (await readLag(connection.log, READ_TOPICS)).filter(({ behind, busy }) => behind > 0 || busy);
    const unfinished = [
      ...lags.map(({ topic, partition, behind }) => `${topic}/${partition} is ${behind ? `${behind} behind` : 'busy'}`),
      ...world.running.flatMap(({ name, host }) =>
        (host?.notReadyReasons ?? ['starting']).map((why) => `${name} ${why}`),
      ),
      ...(faults.unhealed > 0 ? ['a process has not stopped'] : []),
    ];
    if (unfinished.length > 0) quietSince = Infinity;
    else quietSince = Math.min(quietSince, clock.elapsed());
    if (clock.elapsed() - quietSince >= QUIET_MS) return true;
    if (clock.elapsed() > deadline) world.report('drain', unfinished.join('; '));
  }
  return false;
}

async function audit(world: World, auditor: Auditor): Promise<string> {
  const { connection, settings, clock } = world;
  const digest = createHash('sha1');
  const ending = { settings, now: clock.now() };
  const read = async () => {
    for (const topic of Auditor.topics(settings)) {
      for (let partition = 0; partition < (await partitionsOf(connection.log, topic)); partition++) {
        for await (const { records } of readAll(connection, topic, partition)) {
          for (const { value } of records) {
            auditor.read(topic, value);
            digest.update(value);
          }
        }
      }
    }
    world.findings.push(...auditor.finish(await readLive(connection), ending));
  };
  await clock.run(read());
  return digest.digest('hex');
}

async function stopCleanly(world: World): Promise<void> {
  if (!(await within(world, Promise.all(world.running.map((replica) => replica.stop()))))) {
    return world.report('drain', 'a clean stop did not end');
  }
  await world.clock.advance(QUIET_MS);
  for (const { name, log, clock } of world.replicas) {
    const left = `${log.cursors.size} cursors and ${clock.waiting.size} timers`;
    if (log.cursors.size + clock.waiting.size > 0) world.report('leak', `${name} has ended, and left ${left}`);
  }
}

/** False if the work has not ended when patience has. */
function within(world: World, work: Promise<unknown>): Promise<boolean> {
  const timeout = new Promise<boolean>((resolve) => world.after(TIMEOUT_MS, () => resolve(false)));
  return world.clock.run(Promise.race([work.then(() => true), timeout]));
}
