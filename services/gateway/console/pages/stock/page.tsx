import type { VNode } from 'preact';
import { STOCK_SORTS, STOCK_STATES } from '../../../../../schemas/queries/stock-filters';
import { hrefOf, refine, useAddress } from '../../parts/address';
import { download } from '../../parts/api';
import { Choice } from '../../parts/dialog';
import { number } from '../../parts/format';
import { Card, Heading, Note } from '../../parts/layout';
import { Pager, Tabs } from '../../parts/links';
import { ChoiceFilter, Total, WordsFilter } from '../../parts/list-filters';
import { Table } from '../../parts/table';
import { toast } from '../../parts/toast';
import { Live, SLOW_MS, useApi } from '../../parts/use-api';
import { columnsOf, SORTS, type Sorting, STATES } from './columns';

const ORDERINGS = STOCK_SORTS.flatMap((sort) => [
  [`${sort} ascending`, `${SORTS[sort]}, ${sort === 'sku' ? 'A to Z' : 'lowest first'}`] as const,
  [`${sort} descending`, `${SORTS[sort]}, ${sort === 'sku' ? 'Z to A' : 'highest first'}`] as const,
]);

export function StockPage(): VNode {
  const { query } = useAddress();
  const [q, warehouse, channel, after] = ['q', 'warehouse', 'channel', 'after'].map((it) => query.get(it) || undefined);
  const only = STOCK_STATES.find((state) => state === query.get('only'));
  const sorting: Sorting = {
    sort: STOCK_SORTS.find((sort) => sort === query.get('sort')) ?? 'sku',
    order: query.get('order') === 'descending' ? 'descending' : 'ascending',
  };
  const filter = { q, only, warehouse, channel, ...sorting };
  const page = useApi('/v1/search/stock', { ...filter, after });
  const counts = q ? undefined : page.data?.counts;
  const exportCsv = (): Promise<void> =>
    download('/v1/search/stock.csv', filter, 'stock.csv').catch((error: Error) => {
      toast(`Cannot export this: ${error.message}.`);
    });
  const none =
    only === 'low'
      ? 'No SKU is low. One is low at the lowStock of its catalogue entry, if it has one.'
      : 'No SKU fits.';
  return (
    <>
      <Heading title="Stock" about="What is on the shelves, and what each channel may sell.">
        <a class="button" href={hrefOf('upload')}>
          Upload a file
        </a>
        <button type="button" onClick={exportCsv}>
          Export CSV
        </button>
      </Heading>
      <HiddenByBuffer />
      <Tabs
        label="State"
        name="only"
        options={[
          [null, 'All'],
          ...STOCK_STATES.map((it) => [it, `${STATES[it].text} ${counts ? number(counts[it]) : ''}`] as const),
        ]}
      />
      <div class="filters list-filters">
        <WordsFilter label="SKU or name" />
        <ChoiceFilter label="Warehouse" name="warehouse" values={page.data?.warehouses} />
        <ChoiceFilter label="Channel" name="channel" values={page.data?.channels} />
        <Choice
          label="Sort by"
          options={ORDERINGS}
          value={`${sorting.sort} ${sorting.order}`}
          onChange={(event) => {
            const [sort, order] = event.currentTarget.value.split(' ');
            refine({ sort, order });
          }}
        />
      </div>
      <Card>
        <Live of={page}>
          {(list) => (
            <>
              <Total of={list} noun="SKU" />
              <Table
                label="Stock"
                rows={list.stock}
                rowKey={({ sku }) => sku}
                columns={columnsOf(sorting, channel ? [channel] : list.channels, warehouse)}
                empty={none}
              />
              <Pager next={list.next} />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}

/** The first sentence is about the worst channel, and the last is the remedy. The Channel filter tells of the others. */
function HiddenByBuffer(): VNode | null {
  const sentences = useApi('/v1/buffer', {}, { everyMs: SLOW_MS }).data?.sentences ?? [];
  return sentences.length === 0 ? null : <Note>{`${sentences[0]} ${sentences.at(-1)}`}</Note>;
}
