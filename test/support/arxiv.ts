import type { Answer, SeenRequest } from './stand-in.js';

export interface Preprint {
  id: string;
  title: string;
  authors?: string[];
  summary?: string;
  /** More elements. */
  extra?: string;
}

export function atomFeed(total: number, entries: string): Answer {
  const body = `<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
  <title type="html">ArXiv Query</title><id>http://arxiv.org/api/query-id</id>
  <opensearch:totalResults xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">${total}</opensearch:totalResults>
  ${entries}
</feed>`;
  return { type: 'application/atom+xml', body };
}

/** arXiv's reply to a query that all of `papers` match. Their PDFs are on `site`. */
export function arxivReply(papers: Preprint[], { query }: SeenRequest, site = 'http://arxiv.org'): Answer {
  const start = Number(query.start ?? 0);
  const entries = papers.slice(start, start + Number(query.max_results ?? 10)).map(
    ({ id, title, authors = ['Ada Byron'], summary = 'An abstract.', extra = '' }) => `<entry>
    <id>http://arxiv.org/abs/${id}v2</id><published>2024-01-18T10:00:00Z</published>
    <title>${title}</title><summary>  ${summary}\n</summary>
    ${authors.map((name) => `<author><name>${name}</name></author>`).join('')}
    <link href="${site}/abs/${id}v2" rel="alternate" type="text/html"/>
    <link title="pdf" href="${site}/pdf/${id}v2" rel="related" type="application/pdf"/>
    <arxiv:primary_category term="cs.CL"/><category term="cs.CL"/>${extra}
  </entry>`,
  );
  return atomFeed(papers.length, entries.join(''));
}
