import type { Route } from '../route';
import { actionsRoute } from './actions';
import { attentionRoutes } from './attention';
import { availabilityRoute } from './availability';
import { catalogRoutes } from './catalog';
import { channelsRoute } from './channels';
import { deadLetterRoutes } from './dead-letters';
import { deliveryRoutes } from './deliveries';
import { eventRoutes } from './events';
import { importRoutes } from './imports';
import { operationRoutes } from './operations';
import { repairRoutes } from './repairs';
import { reportCsvRoutes, reportRoutes } from './reports';
import { salesRoutes } from './sales';
import { searchRoutes } from './search';
import { snapshotRoutes } from './snapshots';
import { stockRoutes } from './stock';
import { webhookRoutes } from './webhooks';

/** The console takes its types from this list, so a route that it calls must not be widened to `Route`. */
export const ROUTES = [
  ...eventRoutes,
  ...stockRoutes,
  ...searchRoutes,
  ...reportRoutes,
  ...reportCsvRoutes,
  ...catalogRoutes,
  ...repairRoutes,
  ...importRoutes,
  availabilityRoute,
  ...salesRoutes,
  ...snapshotRoutes,
  ...deliveryRoutes,
  ...operationRoutes,
  ...attentionRoutes,
  ...deadLetterRoutes,
  actionsRoute,
  channelsRoute,
  ...webhookRoutes,
] as const satisfies readonly Route[];
