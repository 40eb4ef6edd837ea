# One image for every process. Build it from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim

# PyTorch's build for the CPU, or for a GPU worker one with CUDA, such as https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1

COPY requirements.txt /tmp/
RUN pip install --index-url "$TORCH_INDEX" -r /tmp/requirements.txt
RUN --mount=target=/source pip install /source

RUN useradd --create-home knowpoint && install -d -m 700 -o knowpoint /data
USER knowpoint
ENV KNOWPOINT_HOME=/data HF_HOME=/data/encoders
ENTRYPOINT ["knowpoint"]
CMD ["serve", "--network"]
