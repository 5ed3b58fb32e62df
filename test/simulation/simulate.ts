import { createHash } from 'node:crypto';
import { verify } from '../../client/admin/verify';
import { type Event, sendEvents } from '../../client/topics/send';
import { FORMAT_LEVEL } from '../../runtime/codec/format-level';
import { partitionsOf } from '../../runtime/log/partitions';
import { readAll } from '../../runtime/log/read';
import { loadServices } from '../../services/hosting';
import { Auditor } from '../audit/auditor';
import type { Finding } from '../audit/findings';
import { readLive } from '../audit/live';
import { Traffic } from '../audit/traffic/traffic';
import { drain, Failed, QUIET_MS } from './drain';
import { Faults } from './faults';
import { INCIDENTS, type Scene } from './incidents';
import { Operator } from './operator';
import { TIMEOUT_MS, World, type WorldOptions } from './world';

const SERVICES = ['ledger', 'orders', 'auctions', 'snapshots', 'increments', 'skus', 'changelog'];
export const UPGRADE = 'the format level is raised';
/** The shares of the seeds that begin at format level 1, and of the others that have an incident. */
const UPGRADE_CHANCE = 0.15;
const INCIDENT_CHANCE = 0.5;

export type Verdict = {
  findings: Finding[];
  events: number;
  faults: Record<string, number>;
  /** Of every record that the auditor read, so two runs with the same digest did the same. */
  digest: string;
};

/** Runs one seed: traffic under faults, perhaps with an incident part-way, then quiet, then the audit. */
export async function simulate(seed: number, options: WorldOptions = {}): Promise<Verdict> {
  const world = new World(seed, options);
  const verdict = { findings: world.findings, events: 0, faults: world.tallies, digest: '' };
  const onRejection = (error) => world.report('crash', `unhandled rejection: ${error?.stack}`);
  process.on('unhandledRejection', onRejection);
  try {
    const auditor = new Auditor();
    const allowances = await storm(world, auditor, verdict, options);
    await drain(world);
    if (world.outside?.startedLast) await startConnectors(world).then(() => drain(world));
    await checkStandbys(world);
    verdict.digest = await world.run(audit(world, auditor, allowances));
    if (world.findings.length === 0) await stopCleanly(world);
  } catch (error) {
    if (!(error instanceof Failed)) world.report('crash', error.stack);
  }
  for (const end of [() => Promise.all(world.replicas.map((replica) => replica.kill())), () => world.close()]) {
    await world.run<unknown>(end()).catch(() => {});
  }
  process.off('unhandledRejection', onRejection);
  return verdict;
}

async function storm(world: World, auditor: Auditor, verdict: Verdict, options: WorldOptions) {
  const { random, clock } = world;
  const drawn = random.chance(INCIDENT_CHANCE) ? random.pick(Object.keys(INCIDENTS)) : null;
  const { incident = random.chance(UPGRADE_CHANCE) ? UPGRADE : drawn } = options;
  await deploy(world, incident === UPGRADE ? 1 : FORMAT_LEVEL);
  const faults = new Faults(world);
  const traffic = new Traffic(random, random.pick([6, 12]), world.settings);

  const sent: Event[] = [];
  async function send(events: Event[]): Promise<void> {
    await sendEvents(world.connection, events);
    for (const event of events) auditor.expected.add(event);
    sent.push(...events);
    verdict.events += events.length;
  }

  let roundsLeft = 10;
  async function trade(rounds: number): Promise<void> {
    for (let round = 0; round < rounds; round++, roundsLeft--) {
      if (world.findings.length > 0) throw new Failed();
      for (let strikes = random.between(0, 3); strikes > 0; strikes--) faults.strike();
      traffic.formatLevel = world.formatLevel;
      await send(traffic.next(random.between(1, 14), clock.now()));
      // A scrape or a query may come at any moment, and must disturb nothing.
      if (random.chance(0.1)) void random.pick(world.running)?.host?.measure();
      await clock.advance(random.between(5, 350));
    }
  }

  const scene: Scene = {
    world,
    faults,
    operator: new Operator(world),
    expected: auditor.expected,
    allowances: {},
    trade,
    repeat: (topic) => send(sent.filter((event) => event.topic === topic)),
  };
  // Most seeds let the processes start first, so that the faults find them at work.
  if (random.chance(0.8)) await clock.advance(300);
  await trade(random.between(2, 6));
  // A line is rejected only once earlier input has been read, so connectors and the mailer need a pause to get work.
  if (world.outside) await drain(world);
  if (incident) world.tally(incident);
  if (incident === UPGRADE) await world.run(world.apply(world.settings));
  else await INCIDENTS[incident]?.(scene);
  await trade(roundsLeft);
  faults.disarm();
  return scene.allowances;
}

/** The ledger has two replicas. The other services are dealt to a few processes, some of which have a twin. */
async function deploy(world: World, formatLevel: number): Promise<void> {
  const { random, outside } = world;
  await world.create(formatLevel);
  const core = await loadServices(SERVICES);
  const ledger = core.filter(({ name }) => name === 'ledger');
  const hands = Array.from({ length: random.between(2, 5) }, () => []);
  for (const service of [...core, ...(outside?.services ?? [])]) {
    if (!ledger.includes(service)) random.pick(hands).push(service);
  }
  for (const services of [ledger, ledger, ...hands.filter((hand) => hand.length > 0)]) {
    world.add(services);
    if (random.chance(0.25)) world.add(services);
  }
  if (outside && !outside.startedLast) await startConnectors(world);
}

async function startConnectors(world: World): Promise<void> {
  for (const connector of world.outside.connectors) world.add([connector]);
}

async function audit(world: World, auditor: Auditor, allowances: Scene['allowances']): Promise<string> {
  const { connection, settings, clock, outside } = world;
  const digest = createHash('sha1');
  const ending = { ...allowances, settings, outside, now: clock.now() };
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
  // An operator's last step after a halt.
  if (world.allowedHalt)
    for (const { message } of (await verify(connection)).differences) world.report('verify', message);
  return digest.digest('hex');
}

/** A standby may still be backing off from a fault. An incident may have left a journal that only its owner can mend. */
async function checkStandbys(world: World): Promise<void> {
  if (world.allowedHalt) return;
  const deadline = world.clock.elapsed() + TIMEOUT_MS;
  for (const { name, log } of world.running) {
    const behind = () => log.memberships.flatMap((membership) => membership.behind);
    if (behind().length === 0) continue;
    while (behind().length > 0 && world.clock.elapsed() < deadline) await world.clock.advance(QUIET_MS);
    if (behind().length > 0) world.report('drain', `${name} has standbys that do not catch up: ${behind()}`);
    // Partitions move to a standby that has caught up.
    await drain(world);
  }
}

async function stopCleanly(world: World): Promise<void> {
  await world.run(Promise.all(world.running.map((replica) => replica.stop())));
  await world.clock.advance(QUIET_MS);
  for (const { name, log, clock } of world.replicas) {
    const left = `${log.cursors.size} cursors and ${clock.waiting.size} timers`;
    if (log.cursors.size + clock.waiting.size > 0) world.report('leak', `${name} has ended, and left ${left}`);
  }
}
