import torch
import torchvision
import twice

device = "cuda" if torch.cuda.is_available() else "cpu"
boxes = torch.tensor([[0.0, 0, 1, 1], [0, 0, 1, 1]], device=device)
assert len(torchvision.ops.nms(boxes, torch.ones(2, device=device), 0.5)) == 1

model = torch.nn.Linear(64, 64).to(device)
optimiser = torch.optim.SGD(model.parameters(), 0.1)
for _ in range(2000):
    given = torch.randn(64, 64, device=device)
    loss = (model(given) - twice.twice(given)).square().mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
print("epoch 1 loss", loss.item())
