import { Graph, MAX_KITS_PER_PART } from './graph';

class MapRows extends Map {
  put = this.set;
  scan = ({ prefix }) => [...this].filter(([key]) => key.startsWith(prefix));
}

test('a part takes only so many kits, at any depth, and one that leaves makes room', () => {
  const graph = new Graph({ rows: () => new MapRows() });
  const name = (sku, target) => graph.declare(sku, target && { type: 'name', sku: target }, null);
  for (let kit = 1; kit < MAX_KITS_PER_PART; kit++) name(`K${kit}`, 'BOX');
  name('OUTER', 'INNER');
  expect(name('INNER', 'BOX')).toEqual({ fault: 'BOX would be in 100001 kits and names, and the limit is 100000' });
  expect(graph.flattened('OUTER')).toEqual({ type: 'name', sku: 'INNER' });
  name('K1', null);
  expect(name('INNER', 'BOX')).toEqual(['OUTER']);
  expect(graph.flattened('OUTER')).toEqual({ type: 'name', sku: 'BOX' });
});
