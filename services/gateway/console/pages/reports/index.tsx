import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useAddress } from '../../parts/address';
import { download } from '../../parts/api';
import { counted, fullTime, number } from '../../parts/format';
import { Empty, Heading, Problem } from '../../parts/layout';
import { Tabs } from '../../parts/links';
import { useApi } from '../../parts/use-api';
import { Filters } from './filters';
import { OversoldReport, ReorderReport } from './lists';
import { type Asking, askingOf, type Report, type ReportName } from './report';
import { ShrinkageReport, StockReport } from './stock';

const ROWS = 100;

const TABS = [
  [null, 'Stock'],
  ['shrinkage', 'Shrinkage'],
  ['oversold', 'Oversold'],
  ['reorder', 'Reorder'],
] as const;

const VIEWS: { [N in ReportName]: (props: { report: Report<N> }) => VNode } = {
  stock: StockReport,
  shrinkage: ShrinkageReport,
  oversold: OversoldReport,
  reorder: ReorderReport,
};

export function ReportsPage(): VNode {
  const asking = askingOf(useAddress().query);
  return (
    <>
      <Heading title="Reports" about="In units, by when things happened.">
        <Download {...asking} />
      </Heading>
      <Tabs label="Report" name="report" options={TABS} />
      <Filters {...asking} />
      <Shown key={asking.name} name={asking.name} query={asking.query} />
    </>
  );
}

/** A report reads the whole history, so it is worked out once and not polled. An earlier one never stands in for it. */
function Shown<N extends ReportName>({ name, query }: Readonly<{ name: N; query: Asking['query'] }>): VNode {
  const path: `/v1/reports/${ReportName}` = `/v1/reports/${name}`;
  const { data, error, isPlaceholderData } = useApi(path, { ...query, limit: ROWS }, { everyMs: false });
  if (error) return <Problem>Cannot show this: {error.message}.</Problem>;
  if (!data || isPlaceholderData) return <Empty>Working it out…</Empty>;
  const View: (props: { report: Report<N> }) => VNode = VIEWS[name];
  const { from, to, finalAt, count, rows } = data;
  return (
    <>
      <p class="muted" role="status">
        From {fullTime(from)} until {fullTime(to)}. {finalAt && `Final from ${fullTime(finalAt)}. `}
        {!finalAt &&
          'total' in data &&
          'Late news can change these figures, unless you close the period after some days. '}
        {count > rows.length && `This shows ${number(rows.length)} of ${counted(count, 'row')}; the CSV has them all.`}
      </p>
      <View report={data as Report<N>} />
    </>
  );
}

function Download({ name, query }: Asking): VNode {
  const [state, setState] = useState<'ready' | 'busy' | Error>('ready');
  const save = (): void => {
    if (state === 'busy') return;
    setState('busy');
    const fileName = `${[name, query.month, query.from, query.to].filter(Boolean).join(' ')}.csv`;
    download(`/v1/reports/${name}.csv`, query, fileName).then(() => setState('ready'), setState);
  };
  return (
    <>
      {state instanceof Error && <Problem>Nothing was saved: {state.message}.</Problem>}
      <button type="button" onClick={save} aria-disabled={state === 'busy'}>
        {state === 'busy' ? 'Saving…' : 'Save as CSV'}
      </button>
    </>
  );
}
