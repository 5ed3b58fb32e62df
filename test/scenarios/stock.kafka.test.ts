import { Deployment } from '../support/deployment';
import { expectScenario } from '../support/scenario';
import { SNAPSHOT_CASES } from './snapshot-cases';
import { STOCK_CASES } from './stock-cases';

/** The real clock cannot be moved, and what is a year ahead of the scenarios' clock need not be ahead of it. */
const needsClock = ({ events }) => events.some((event) => event.now || /"2027-/.test(JSON.stringify(event)));
/** These show what one long history does, and would hold up every other case for a step at a time. */
const isLong = ({ events }) => events.length > 8 && events.some(({ topic }) => topic === 'stock.increments');

const groups = new Map();
for (const scenario of [...STOCK_CASES, ...SNAPSHOT_CASES]) {
  if (scenario.refuses || needsClock(scenario) || isLong(scenario)) continue;
  const settings = JSON.stringify(scenario.config ?? {}, (_key, value) => value ?? null);
  groups.set(settings, [...(groups.get(settings) ?? []), scenario]);
}

/** Cases share a deployment, so each gets SKUs, snapshots and, where it completes one, warehouses of its own. */
function renamed({ topic, value }, tag, ownWarehouses) {
  const fields = ['sku', 'snapshotId', ...(ownWarehouses ? ['warehouse'] : [])].filter((field) => value[field]);
  return { topic, value: { ...value, ...Object.fromEntries(fields.map((field) => [field, tag + value[field]])) } };
}

function shareOf(report, before, tag) {
  const own = (name) => name?.startsWith(tag);
  const untagged = (message) => ({ ...message, sku: message.sku?.slice(tag.length) });
  const topics = Object.entries(report.topics).map(([name, values]) => [
    name,
    values
      .slice(name === 'dead-letters' ? before : 0)
      .filter((it) => name === 'dead-letters' || own(it.sku ?? it.snapshotId))
      .map(untagged),
  ]);
  const stock = Object.entries(report.stock)
    .filter(([sku]) => own(sku))
    .map(([sku, view]) => [sku.slice(tag.length), view]);
  return { ...report, stock: Object.fromEntries(stock), topics: Object.fromEntries(topics) };
}

let deployment: Deployment;
beforeAll(async () => {
  deployment = await Deployment.create({ log: 'kafka', partitions: 2 });
  await deployment.run();
});
afterAll(() => deployment?.close());

/** The nth events of all the cases go together, and settle before the next. */
async function play(scenarios, tagOf) {
  const steps = scenarios.map((scenario, index) => {
    const events = scenario.events.map((event) => renamed(event, tagOf(index), SNAPSHOT_CASES.includes(scenario)));
    // Counts of different SKUs do not depend on one another.
    return events.length > 8
      ? [events.slice(0, -2), ...events.slice(-2).map((event) => [event])]
      : events.map((event) => [event]);
  });
  for (let step = 0; steps.some((own) => step < own.length); step++) {
    await deployment.send(JSON.parse(JSON.stringify(steps.flatMap((own) => own[step] ?? []))));
    await deployment.settle();
  }
  return deployment.report();
}

test.each([...groups].map(([settings, scenarios], group) => ({ settings, scenarios, group })))(
  'the scenarios hold on Kafka with the settings $settings',
  async ({ scenarios, group }) => {
    await deployment.apply(scenarios[0].config);
    await deployment.settle();
    const lettersBefore = (await deployment.values('dead-letters')).length;
    const tagOf = (index) => `${group}.${index}:`;
    const report = await play(scenarios, tagOf);
    // A dead letter does not say which case it came from, so the group's are counted together.
    const deadLetters = scenarios.reduce((sum, scenario) => sum + (scenario.expect.deadLetters ?? 0), 0);
    for (const [index, scenario] of scenarios.entries()) {
      expectScenario(shareOf(report, lettersBefore, tagOf(index)), {
        ...scenario,
        expect: { ...scenario.expect, deadLetters },
      });
    }
  },
);
