# Set `image` to where you pushed it, then: kubectl apply -f docker/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seedbed
spec:
  replicas: 3
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: seedbed
  template:
    metadata:
      labels:
        app.kubernetes.io/name: seedbed
    spec:
      # The Service below would otherwise put its own SEEDBED_* variables among the server's.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 20 # above preStop's 5 and the server's own 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: seedbed
          image: seedbed:1.2.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: SEEDBED_TOKEN
              valueFrom:
                secretKeyRef:
                  name: seedbed
                  key: token
                  optional: true
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              cpu: "2" # sets the number of threads
              memory: 5Gi # holds all that the server's default limits allow
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # SIGTERM closes the port at once, so first let the Service stop sending to it.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: seedbed
spec:
  selector:
    app.kubernetes.io/name: seedbed
  ports:
    - name: http
      port: 8080
      targetPort: http
