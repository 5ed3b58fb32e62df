import type { VNode } from 'preact';
import { Heading } from '../parts/layout';

export function ReportsPage(): VNode {
  return <Heading title="Reports" />;
}
