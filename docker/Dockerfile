# docker build -f docker/Dockerfile -t seedbed .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
RUN apt-get update -qq && apt-get install -qq --no-install-recommends make
COPY Makefile ./
COPY core/isa/isas.mk core/isa/
COPY .ci/need-packages .ci/
RUN mkdir api server && make build-packages
COPY . .
RUN make -j"$(nproc)" build/seedbed LDFLAGS=-s && docker/gather-files build/seedbed /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin SEEDBED_HOST=0.0.0.0 OMP_WAIT_POLICY=passive
USER 65534:65534
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s CMD ["seedbed", "health"]
ENTRYPOINT ["seedbed"]
CMD ["serve"]
