import { expectMonth, invoiceMonth, testWithInvoices } from './invoices';
import { shops } from './shop';

const open = shops();

testWithInvoices.each(['increments', 'snapshots'])(
  'the real invoices end at their own arithmetic, with no drift, while the %s service is a month behind',
  async (behind) => {
    const { events, shelf } = invoiceMonth();
    const shop = await open();
    await shop.stopServices(behind);
    for (let start = 0; start < events.length; start += 50_000) await shop.send(...events.slice(start, start + 50_000));
    await shop.startServices(behind);
    expectMonth(await shop.report(), shelf);
  },
);
