import { Deployment } from '../support/deployment';
import { streamFaults } from '../support/scenario';
import { expectMonth, invoiceMonth, testWithInvoices } from './invoices';

testWithInvoices.each(['kafka', 'embedded'] as const)(
  'the real invoices, sent in order and at once, end at their own arithmetic with no drift on the %s log',
  async (log) => {
    const { events, shelf } = invoiceMonth();
    const deployment = await Deployment.create({ log });
    try {
      await deployment.run();
      const file = deployment.file('month.jsonl', events.map((event) => JSON.stringify(event)).join('\n'));
      expect(await deployment.cli(['send', file])).toMatchObject({ code: 0 });
      await deployment.settle();
      const report = await deployment.report();
      expectMonth(report, shelf);
      expect(streamFaults(report)).toEqual([]);
      expect(await deployment.cli(['verify'])).toMatchObject({ code: 0 });
    } finally {
      await deployment.close();
    }
  },
);
