import torch
import torchvision
from tqdm import trange

pictures = torchvision.transforms.Resize(4)(torch.rand(8, 1, 16, 16)).flatten(1)
model = torch.compile(torch.nn.Sequential(torch.nn.Linear(16, 1), torch.nn.Tanh()))
optimiser = torch.optim.SGD(model.parameters(), 0.1)
for _ in trange(9):
    loss = model(pictures).square().mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
print("epoch 1 loss", loss.item())
