import type { Suite } from '../harness/suite';
import { latencies } from './latency';
import { orderHistory, orders } from './orders';
import { throughput } from './throughput';

export const AGAINST_PEER: Suite[] = [throughput, ...latencies];

/** Suites run in this order, so those that share a set-up stand together. */
export const SUITES: Suite[] = [...AGAINST_PEER, orders, orderHistory];
