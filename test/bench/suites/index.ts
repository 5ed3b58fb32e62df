import type { Suite } from '../harness/suite';
import { failover } from './failover';
import { kits } from './kits';
import { latencies } from './latency';
import { marketplaces } from './marketplaces';
import { orderHistory } from './orders';
import { parts } from './parts';
import { profile } from './profile';
import { queries } from './queries';
import { release } from './release';
import { reports } from './reports';
import { idle, startUp } from './resting';
import { ageing, restore } from './restore';
import { search } from './search';
import { day, tenMillion } from './size';
import { slowClients } from './slow-clients';
import { peerHeap, throughput } from './throughput';
import { variants } from './variants';

export const AGAINST_PEER: Suite[] = [throughput, ...latencies];

/** Suites run in this order, so those that share a set-up stand together. */
export const SUITES: Suite[] = [
  ...AGAINST_PEER,
  profile,
  peerHeap,
  release,
  orderHistory,
  kits,
  ...variants,
  ...queries,
  reports,
  restore,
  search,
  startUp,
  idle,
  slowClients,
  ...parts,
  marketplaces,
  ageing,
  failover,
  tenMillion,
  day,
];
