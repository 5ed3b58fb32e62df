import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DASHBOARD_QUERIES, RULES, RULES_FILE, read } from './monitoring';
import { ROOT, runTool } from './tools';

const LEDGER = '{service="ledger", instance="a"}';
const LIVE = '{service="ledger", topic="ledger.live", instance="a"}';
const bucket = (le) => `stockline_commit_duration_seconds_bucket{service="ledger", le="${le}"}`;

// For each alert: series, a sample a minute, that hold it firing at the 90th minute; then near misses that must not.
const CASES = {
  StocklineServiceMissing: [
    { [`stockline_ready${LEDGER}`]: '1x70 stale' },
    { [`stockline_ready${LEDGER}`]: '1x70 stale', 'stockline_ready{service="ledger", instance="b"}': '1x90' },
  ],
  StocklineProcessDown: [
    { 'up{job="stockline-ledger"}': '1x80 0x9' },
    { 'up{job="stockline-ledger"}': '1x87 0x2', 'up{job="other"}': '0x90' },
  ],
  StocklineNotReady: [
    { [`stockline_ready${LEDGER}`]: '1x70 0x19' },
    { [`stockline_ready${LEDGER}`]: '1x84 0x5', 'stockline_ready{service="mailer"}': '0x90' },
  ],
  StocklineStandbyBehind: [
    { 'stockline_standby_partitions{service="ledger", state="behind"}': '0x50 2x39' },
    { 'stockline_standby_partitions{service="ledger", state="behind"}': '0x70 2x19' },
    { 'stockline_standby_partitions{service="ledger", state="caught_up"}': '6x90' },
  ],
  StocklinePartitionHalted: [
    { [`stockline_halted_partitions${LIVE}`]: '0x89 1' },
    { [`stockline_halted_partitions${LIVE}`]: '1x89 0' },
  ],
  StocklineStalled: [
    { [`stockline_lag_records${LIVE}`]: '7x90', [`stockline_messages_total${LIVE}`]: '0+5x70 350x19' },
    { [`stockline_lag_records${LIVE}`]: '7x90', [`stockline_messages_total${LIVE}`]: '0+5x90' },
    { [`stockline_lag_records${LIVE}`]: '0x90', [`stockline_messages_total${LIVE}`]: '350x90' },
  ],
  StocklineLagGrowing: [
    { [`stockline_lag_records${LIVE}`]: '0+100x90' },
    { [`stockline_lag_records${LIVE}`]: '0+1x90' },
    { [`stockline_lag_records${LIVE}`]: '900000-100x90' },
  ],
  StocklineRecovering: [
    { 'stockline_recoveries_total{service="ledger", reason="fenced"}': '0+3x90' },
    { 'stockline_recoveries_total{service="ledger", reason="fenced"}': '0x85 40x4' },
  ],
  StocklineSlowCommits: [
    { [bucket(1)]: '0+90x90', [bucket(2.5)]: '0+100x90', [bucket('+Inf')]: '0+100x90' },
    { [bucket(1)]: '0+999x90', [bucket(2.5)]: '0+1000x90', [bucket('+Inf')]: '0+1000x90' },
  ],
  StocklineDeadLetters: [
    { [`stockline_dead_letters_total${LIVE}`]: '_x86 1x4' },
    { [`stockline_dead_letters_total${LIVE}`]: '_x86 0x4' },
    { [`stockline_dead_letters_total${LIVE}`]: '0x60 4x29' },
  ],
  StocklineMailStuck: [
    { 'stockline_ready{service="mailer"}': '0x90' },
    { [`stockline_ready${LEDGER}`]: '0x90' },
    { 'stockline_mails_total{result="deferred"}': '0+1x90', 'stockline_mails_total{result="sent"}': '0+1x90' },
  ],
  StocklineChannelStale: [
    { 'stockline_channel_stale{channel="web"}': '0x80 1x9' },
    { 'stockline_channel_stale{channel="web"}': '0x87 1x2' },
  ],
  StocklineSlowSync: [
    { 'stockline_sync_latency_p99_seconds{channel="web"}': '91x90' },
    { 'stockline_sync_latency_p99_seconds{channel="web"}': '90x90' },
  ],
  StocklineReservationConflicts: [
    { stockline_reservation_conflicts_total: '0+4x90', stockline_order_lines_total: '0+1000x90' },
    { stockline_reservation_conflicts_total: '0+2x90', stockline_order_lines_total: '0+1000x90' },
    { stockline_reservation_conflicts_total: '0x9 1x80', stockline_order_lines_total: '0+1x90' },
  ],
  StocklineCountDrift: [
    { stockline_count_drift_units: '11x90', stockline_count_book_units: '1000x90' },
    { stockline_count_drift_units: '10x90', stockline_count_book_units: '1000x90' },
    { stockline_count_drift_units: '0x90', stockline_count_book_units: '0x90' },
  ],
  StocklineStrandedReservations: [
    { stockline_stranded_reservations: '1x90' },
    { stockline_stranded_reservations: '0x60 1x29' },
  ],
  StocklineSnapshotHeld: [
    { 'stockline_snapshots_open{state="held"}': '1x90' },
    { 'stockline_snapshots_open{state="held"}': '0x90', 'stockline_snapshots_open{state="receiving"}': '1x90' },
  ],
  StocklineLotsOverdue: [{ stockline_lots_overdue: '0x80 2x9' }, { stockline_lots_overdue: '0x88 2x1' }],
};

const scratch = mkdtempSync(join(tmpdir(), 'stockline-alerts-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function promtool(verb, content) {
  const file = join(scratch, 'input.json');
  writeFileSync(file, JSON.stringify(content));
  return runTool('promtool', verb, 'rules', file);
}

function scenario(alert, series, firing) {
  const expr = `count(ALERTS{alertname="${alert}", alertstate="firing"}) or vector(0)`;
  return {
    interval: '1m',
    input_series: Object.entries(series).map(([name, values]) => ({ series: name, values })),
    promql_expr_test: [{ expr, eval_time: '90m', exp_samples: [{ labels: '{}', value: firing }] }],
  };
}

test('each alert fires on its fault, and not on a near miss', () => {
  const tests = RULES.flatMap(({ alert }) => {
    const [fault, ...nearMisses] = CASES[alert];
    return [scenario(alert, fault, 1), ...nearMisses.map((series) => scenario(alert, series, 0))];
  });
  // This alert has a second way to fire, on a series that was there before.
  tests.push(scenario('StocklineDeadLetters', { [`stockline_dead_letters_total${LIVE}`]: '3x85 4x4' }, 1));
  expect(promtool('test', { rule_files: [join(ROOT, RULES_FILE)], tests })).toContain('SUCCESS');
});

test('each alert links to its own entry in the runbook, and each entry has an alert', () => {
  const entries = [...read('docs/runbook.md').matchAll(/^### (\w+)$/gm)].map(([, name]) => ({
    alert: name,
    link: `docs/runbook.md#${name.toLowerCase()}`,
  }));
  expect(RULES.map(({ alert, annotations }) => ({ alert, link: annotations.runbook }))).toEqual(entries);
});

test('every query of the dashboard is valid PromQL', () => {
  const rules = DASHBOARD_QUERIES.map(({ expr }, index) => ({
    record: `panel_${index}`,
    expr: expr.replaceAll('$__rate_interval', '5m'),
  }));
  expect(promtool('check', { groups: [{ name: 'dashboard', rules }] })).toContain(`SUCCESS: ${rules.length} rules`);
});
