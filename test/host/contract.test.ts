import { hostContract } from '../support/host-contract.js';
import { folderWith, tiller } from '../support/in-host.js';

hostContract('VS Code', async () => ({ host: (await tiller()).host, folder: (await folderWith())() }));
