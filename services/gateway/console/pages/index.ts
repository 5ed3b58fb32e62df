import type { FunctionComponent } from 'preact';
import { ActionsPage } from './actions';
import { AttentionCount, AttentionPage } from './attention/page';
import { RaisedAlertsPage } from './attention/raised';
import { ChannelsPage } from './channels';
import { DeadLettersPage } from './dead-letters/page';
import { DeliveriesPage, DeliveryPage } from './deliveries';
import { LotPage, LotsPage } from './lots';
import { OrdersPage } from './orders/list';
import { OrderPage } from './orders/order';
import { OverviewPage } from './overview/page';
import { ReportsPage } from './reports';
import { SkuPage } from './sku/page';
import { SnapshotPage, SnapshotsPage } from './snapshots/page';
import { StockPage } from './stock/page';
import { UploadPage } from './upload/page';

type Section = Readonly<{
  title: string;
  /** By their names in the address. The first is the one that the section's link opens. */
  pages: Readonly<Record<string, FunctionComponent>>;
  /** Drawn beside the link. */
  Count?: FunctionComponent;
  startsGroup?: boolean;
}>;

export const SECTIONS: readonly Section[] = [
  { title: 'Overview', pages: { '': OverviewPage } },
  {
    title: 'Needs attention',
    pages: { alerts: AttentionPage, 'recent-alerts': RaisedAlertsPage },
    Count: AttentionCount,
  },

  { title: 'Stock', pages: { stock: StockPage, sku: SkuPage }, startsGroup: true },
  { title: 'Orders', pages: { orders: OrdersPage, order: OrderPage } },

  { title: 'Deliveries', pages: { deliveries: DeliveriesPage, delivery: DeliveryPage } },

  { title: 'Channels', pages: { channels: ChannelsPage } },
  { title: 'Lots', pages: { lots: LotsPage, lot: LotPage } },

  {
    title: 'Snapshots',
    pages: { snapshots: SnapshotsPage, snapshot: SnapshotPage, upload: UploadPage },
    startsGroup: true,
  },

  { title: 'Dead letters', pages: { 'dead-letters': DeadLettersPage } },
  { title: 'Who did what', pages: { actions: ActionsPage } },

  { title: 'Reports', pages: { reports: ReportsPage }, startsGroup: true },
];

export function sectionOf(page: string): Section | undefined {
  return SECTIONS.find(({ pages }) => Object.hasOwn(pages, page));
}
